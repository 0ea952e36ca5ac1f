/* tool/records_version_1.h: converts the class records of the first release to the current format.
 *
 * Such a record has the current header as far as `flags`, then the identities, and then lines of
 * text that end in a zero byte. Tabs separate the fields of a line:
 *
 *   class    NAME
 *   file     the source file that was being compiled
 *   defined  FILE:LINE
 *   size     BYTES
 *   base     OFFSET  SIZE  NAME
 *   vptr     OFFSET  SIZE  CLASS
 *   member   OFFSET  SIZE  CLASS::NAME  TYPE
 *   slot     INDEX   SIGNATURE */
#pragma once
#include "tool/records.h"

/* `bytes` is one whole record of `size` bytes, which is more than its header. With RECORDS_FOUND,
 * the caller frees `*record`. */
enum records_status records_upgrade_version_1(const char *bytes, size_t size,
                                              struct vptrsan_class **record);
