/* tool/records.h: validates the class records in a section's bytes. The functions keep no state,
 * and are safe on any input. */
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

struct records_reader {
  const char *bytes; /* The section. It need not be aligned. */
  size_t size;
  size_t offset;    /* Where the next record is looked for, or where a bad one starts. */
  uint32_t version; /* The version of the last record that was looked at. */
};

/* Reads the next record. With RECORDS_FOUND, `*record` is a copy in the current format whose
 * strings all end inside it, and the caller frees it. */
enum records_status records_next(struct records_reader *reader, struct vptrsan_class **record);
