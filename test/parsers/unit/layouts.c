/* Fuzzes the reader of layout sections, and the code that prints what it lets through. */
#include "objects/layout.h"
#include "tool/records.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Each record gets a block of its own size, so that a read past it shows. */
static size_t read_section(const char *bytes, size_t size) {
  struct vptrsan_class *record, *previous = NULL;
  size_t count = 0;
  for (struct records_reader reader = {.bytes = bytes, .size = size}; records_next(&reader, &record) == RECORDS_FOUND; count++) {
    assert(layout_name(record).size < record->record_size);
    TEXT_ON_STACK(out, 1024);
    layout_print(&out, record);
    layout_print_difference(&out, record, previous ? previous : record);
    free(previous);
    previous = record;
  }
  free(previous);
  return count;
}

/* Chance seldom gets a header right, so the input's halves are also made the texts of two records of version 1. */
static void read_as_texts(const char *data, size_t size) {
  static const char tag[] = "class\t";
  const size_t half = size / 2, header_size = offsetof(struct vptrsan_class, size), record_size = (header_size + sizeof tag + half + 7) & ~(size_t)7;
  const struct vptrsan_class header = {.version = 1, .record_size = record_size};
  char *section = calloc(2, record_size);
  for (size_t i = 0; i < 2; i++) {
    char *text = mempcpy(section + i * record_size, &header, header_size);
    memcpy(stpcpy(text, tag), data + i * half, half);
  }
  const size_t count = read_section(section, 2 * record_size);
  assert(count == 2);
  free(section);
}

/* The input is also made the members and the strings of a record of the current version. */
static void read_as_members(const char *data, size_t size) {
  const struct vptrsan_class header = {.version = VPTRSAN_CLASS_VERSION, .record_size = (sizeof header + size + 8) & ~(size_t)7, .members = size / 64, .name = sizeof header};
  char *section = calloc(1, header.record_size);
  memcpy(mempcpy(section, &header, sizeof header), data, size);
  read_section(section, header.record_size);
  free(section);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  read_section(data, size);
  read_as_texts(data, size);
  read_as_members(data, size);
  return 0;
}
