/* tool/records.h: validates the class records in a section's bytes. Pure, and safe on any input. */
#pragma once
#include "vptrsan/abi.h"

enum records_status {
  RECORDS_FOUND,
  RECORDS_END,
  RECORDS_OTHER_VERSION,
  RECORDS_TRUNCATED,
  RECORDS_BAD_SIZE,
  RECORDS_BAD_TEXT,
};

/* Moves `*offset`, which is at most `size`, past any padding, and copies the header there to
 * `header`. With RECORDS_FOUND, all `header->record_size` bytes are in range, and the record's text
 * ends inside them and starts with its class line. `bytes` need not be aligned. */
enum records_status records_find(const void *bytes, size_t size, size_t *offset,
                                 struct vptrsan_class *header);

/* Returns the name in a record that was found, which is `*length` bytes long. */
const char *records_name(const struct vptrsan_class *record, size_t *length);
