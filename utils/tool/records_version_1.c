/* tool/records_version_1.c: converts the class records of the first release. */
#include "tool/records_version_1.h"

#include "common/match.h"
#include "common/memory.h"
#include <stdlib.h>
#include <string.h>

#define HEADER_BYTES offsetof(struct vptrsan_class, size)
/* The largest text that is accepted, so that the converted record's size fits in 32 bits. */
#define MAX_TEXT_BYTES ((size_t)1 << 26)

/* Each of these takes the next field of a line. The text is split in place, inside the record. */
static uint32_t take_number(char **line) {
  const char *field = strsep(line, "\t");
  return field ? (uint32_t)strtoul(field, NULL, 10) : 0;
}

static uint32_t take_string(const struct vptrsan_class *record, char **line) {
  const char *field = strsep(line, "\t");
  return field ? (uint32_t)(field - (const char *)record) : 0;
}

static void read_line(struct vptrsan_class *record, char *line) {
  static const char *const kinds[] = {[VPTRSAN_MEMBER_BASE] = "base",
                                      [VPTRSAN_MEMBER_VPTR] = "vptr",
                                      [VPTRSAN_MEMBER_FIELD] = "member",
                                      [VPTRSAN_MEMBER_SLOT] = "slot"};
  const char *word = strsep(&line, "\t");
  if (strcmp(word, "class") == 0 && !record->name)
    record->name = take_string(record, &line);
  else if (strcmp(word, "file") == 0)
    record->source = take_string(record, &line);
  else if (strcmp(word, "defined") == 0)
    record->definition = take_string(record, &line);
  else if (strcmp(word, "size") == 0)
    record->size = take_number(&line);
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
    if (strcmp(word, kinds[kind]) != 0)
      continue;
    struct vptrsan_member *member =
        (struct vptrsan_member *)vptrsan_class_members(record) + record->members++;
    member->kind = (uint16_t)kind;
    member->offset = take_number(&line);
    member->size = kind == VPTRSAN_MEMBER_SLOT ? 0 : take_number(&line);
    member->name = take_string(record, &line);
    member->type = take_string(record, &line);
  }
}

enum records_status records_upgrade_version_1(const char *bytes, size_t size,
                                              struct vptrsan_class **record) {
  struct vptrsan_class header = {0};
  memcpy(&header, bytes, HEADER_BYTES);
  const size_t identity_bytes = header.subobjects * sizeof(struct vptrsan_identity);
  if (size <= HEADER_BYTES + identity_bytes || size > MAX_TEXT_BYTES)
    return RECORDS_BAD_SIZE;
  const char *text = bytes + HEADER_BYTES + identity_bytes;
  const size_t text_bytes = size - HEADER_BYTES - identity_bytes;
  if (!memchr(text, '\0', text_bytes) || !match_prefix(text, "class\t"))
    return RECORDS_BAD_TEXT;

  size_t lines = 1;
  for (const char *at = text; (at = strchr(at, '\n')); at++)
    lines++;
  const size_t strings = sizeof header + identity_bytes + lines * sizeof(struct vptrsan_member);
  header.version = VPTRSAN_CLASS_VERSION;
  header.record_size = (uint32_t)(strings + text_bytes);
  *record = memory_require(calloc(header.record_size, 1));
  **record = header;
  memcpy(*record + 1, bytes + HEADER_BYTES, identity_bytes);
  for (char *rest = memcpy((char *)*record + strings, text, text_bytes); rest;)
    read_line(*record, strsep(&rest, "\n"));
  return RECORDS_FOUND;
}
