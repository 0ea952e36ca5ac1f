/* Fuzzes the reader of layout sections, and the code that prints what it lets through. */
#include "objects/layout.h"
#include "tool/records.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Each record gets a block of its own size, so that a read past it shows. */
static size_t read_section(const char *bytes, size_t size) {
  struct vptrsan_class header, *previous = NULL;
  size_t count = 0;
  for (size_t offset = 0; records_find(bytes, size, &offset, &header) == RECORDS_FOUND; offset += header.record_size, count++) {
    struct vptrsan_class *record = memcpy(malloc(header.record_size), bytes + offset, header.record_size);
    size_t length;
    const char *name = records_name(record, &length);
    assert(layout_name(record).data == name && layout_name(record).size <= length);
    TEXT_ON_STACK(out, 1024);
    layout_print(&out, record);
    layout_print_difference(&out, record, previous ? previous : record);
    free(previous);
    previous = record;
  }
  free(previous);
  return count;
}

/* Chance seldom gets a header right, so the input's halves are also made the texts of two records. */
static void read_as_texts(const char *data, size_t size) {
  static const char tag[] = "class\t";
  const size_t half = size / 2, record_size = (sizeof(struct vptrsan_class) + sizeof tag + half + 7) & ~(size_t)7;
  const struct vptrsan_class header = {.abi_version = VPTRSAN_CLASS_VERSION, .record_size = record_size};
  char *section = calloc(2, record_size);
  for (size_t i = 0; i < 2; i++) {
    char *text = mempcpy(section + i * record_size, &header, sizeof header);
    memcpy(stpcpy(text, tag), data + i * half, half);
  }
  const size_t count = read_section(section, 2 * record_size);
  assert(count == 2);
  free(section);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  read_section(data, size);
  read_as_texts(data, size);
  return 0;
}
