/* tool/records.c: validates class records. */
#include "tool/records.h"

#include "common/match.h"

enum { RECORD_ALIGNMENT = 8 };
#define NAME_TAG "class\t"

enum records_status records_find(const void *bytes, size_t size, size_t *offset,
                                 struct vptrsan_class *header) {
  static const char padding[RECORD_ALIGNMENT];
  const char *record;
  size_t left;
  for (;; *offset += RECORD_ALIGNMENT) {
    left = size - *offset;
    if (left == 0)
      return RECORDS_END;
    record = (const char *)bytes + *offset;
    if (left < RECORD_ALIGNMENT)
      return memcmp(record, padding, left) == 0 ? RECORDS_END : RECORDS_TRUNCATED;
    if (memcmp(record, padding, RECORD_ALIGNMENT) != 0)
      break;
  }
  if (left < sizeof *header)
    return RECORDS_TRUNCATED;
  memcpy(header, record, sizeof *header);
  if (header->abi_version != VPTRSAN_CLASS_VERSION)
    return RECORDS_OTHER_VERSION;
  size_t text = sizeof *header + header->subobjects * sizeof(struct vptrsan_identity);
  if (header->record_size % RECORD_ALIGNMENT != 0 || header->record_size <= text)
    return RECORDS_BAD_SIZE;
  if (header->record_size > left)
    return RECORDS_TRUNCATED;
  if (!memchr(record + text, '\0', header->record_size - text) ||
      !match_prefix(record + text, NAME_TAG))
    return RECORDS_BAD_TEXT;
  return RECORDS_FOUND;
}

const char *records_name(const struct vptrsan_class *record, size_t *length) {
  const char *name = vptrsan_class_text(record) + strlen(NAME_TAG);
  *length = strcspn(name, "\n");
  return name;
}
