/* Unit tests of the validation of class records. */
#include "tool/records.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

struct sample {
  struct vptrsan_class header;
  struct vptrsan_identity identity;
  char text[24];
};

static const struct sample good = {
    .header = {.abi_version = VPTRSAN_CLASS_VERSION, .record_size = sizeof good, .subobjects = 1},
    .text = "class\tMonster\nsize\t8\n",
};

static enum records_status judge(const struct sample *sample, size_t size) {
  size_t offset = 0;
  struct vptrsan_class header;
  return records_find(sample, size, &offset, &header);
}

static void padding_is_skipped(void **state) {
  (void)state;
  char bytes[1 + 16 + sizeof good + 11] = {0};
  memcpy(bytes + 1 + 16, &good, sizeof good);
  size_t offset = 0;
  struct vptrsan_class header;
  assert_int_equal(records_find(bytes + 1, sizeof bytes - 1, &offset, &header), RECORDS_FOUND);
  assert_int_equal(offset, 16);
  offset += header.record_size;
  assert_int_equal(records_find(bytes + 1, sizeof bytes - 1, &offset, &header), RECORDS_END);
  assert_int_equal(judge(NULL, 0), RECORDS_END);
}

static void the_name_is_the_first_line(void **state) {
  (void)state;
  size_t length;
  assert_memory_equal(records_name(&good.header, &length), "Monster", 7);
  assert_int_equal(length, 7);
}

static void every_cut_is_noticed(void **state) {
  (void)state;
  for (size_t size = 1; size < sizeof good; size++)
    assert_int_equal(judge(&good, size), RECORDS_TRUNCATED);
}

static void bad_headers_are_refused(void **state) {
  (void)state;
  struct sample bad = good;
  bad.header.abi_version++;
  assert_int_equal(judge(&bad, sizeof bad), RECORDS_OTHER_VERSION);
  bad = good;
  bad.header.subobjects = UINT16_MAX;
  assert_int_equal(judge(&bad, sizeof bad), RECORDS_BAD_SIZE);
  const uint32_t sizes[] = {0, offsetof(struct sample, text), sizeof good - 1};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    bad = good;
    bad.header.record_size = sizes[i];
    assert_int_equal(judge(&bad, sizeof bad), RECORDS_BAD_SIZE);
  }
}

static void bad_text_is_refused(void **state) {
  (void)state;
  struct sample bad = good;
  bad.text[0] = 'g';
  assert_int_equal(judge(&bad, sizeof bad), RECORDS_BAD_TEXT);
  bad = good;
  memset(bad.text + 6, 'x', sizeof bad.text - 6);
  assert_int_equal(judge(&bad, sizeof bad), RECORDS_BAD_TEXT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(padding_is_skipped),
      cmocka_unit_test(the_name_is_the_first_line),
      cmocka_unit_test(every_cut_is_noticed),
      cmocka_unit_test(bad_headers_are_refused),
      cmocka_unit_test(bad_text_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
