/* tool/records.c: validates class records. */
#include "tool/records.h"

#include "common/memory.h"
#include "tool/records_version_1.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_ALIGNMENT = 8 };

/* Moves the reader past the zeroes that a linker leaves between records. */
static enum records_status skip_padding(struct records_reader *reader) {
  static const char padding[RECORD_ALIGNMENT];
  for (; reader->offset < reader->size; reader->offset += RECORD_ALIGNMENT) {
    const char *at = reader->bytes + reader->offset;
    const size_t left = reader->size - reader->offset;
    if (left < RECORD_ALIGNMENT)
      return memcmp(at, padding, left) == 0 ? RECORDS_END : RECORDS_TRUNCATED;
    if (memcmp(at, padding, RECORD_ALIGNMENT) != 0)
      return RECORDS_FOUND;
  }
  return RECORDS_END;
}

static enum records_status validate(const struct vptrsan_class *record) {
  if (record->record_size < sizeof *record ||
      record->record_size <= sizeof *record + record->subobjects * sizeof(struct vptrsan_identity) +
                                 record->members * sizeof(struct vptrsan_member))
    return RECORDS_BAD_SIZE;
  const uint32_t end = record->record_size;
  bool is_good = ((const char *)record)[end - 1] == '\0' && record->name && record->name < end &&
                 record->source < end && record->definition < end;
  for (size_t i = 0; i < record->members; i++)
    is_good &=
        vptrsan_class_members(record)[i].name < end && vptrsan_class_members(record)[i].type < end;
  return is_good ? RECORDS_FOUND : RECORDS_BAD_TEXT;
}

enum records_status records_next(struct records_reader *reader, struct vptrsan_class **record) {
  enum records_status status = skip_padding(reader);
  if (status != RECORDS_FOUND)
    return status;
  /* Every version starts with its number and the record's size. */
  const char *bytes = reader->bytes + reader->offset;
  uint32_t size;
  memcpy(&reader->version, bytes, sizeof reader->version);
  memcpy(&size, bytes + offsetof(struct vptrsan_class, record_size), sizeof size);
  if (reader->version != 1 && reader->version != VPTRSAN_CLASS_VERSION)
    return RECORDS_OTHER_VERSION;
  if (size % RECORD_ALIGNMENT != 0 || size <= offsetof(struct vptrsan_class, size))
    return RECORDS_BAD_SIZE;
  if (size > reader->size - reader->offset)
    return RECORDS_TRUNCATED;

  *record = NULL;
  if (reader->version == 1) {
    status = records_upgrade_version_1(bytes, size, record);
  } else {
    *record = memcpy(memory_require(malloc(size)), bytes, size);
    status = validate(*record);
  }
  if (status == RECORDS_FOUND)
    reader->offset += size;
  else
    free(*record);
  return status;
}
