/* Unit tests of slices and of filling memory. */
#include "arch/bytes.h"
#include "unit.h"

TEST(splits_from_either_end) {
  struct slice s = slice_of("a::b:c");
  assert_slice(slice_next(&s, ':'), "a");
  assert_slice(slice_next(&s, ':'), "");
  assert_slice(slice_last(&s, ':'), "c");
  assert_slice(slice_last(&s, ':'), "b");
  assert_int_equal(s.size, 0);
  assert_slice(slice_next(&s, ':'), "");
  assert_slice(slice_last(&s, ':'), "");
}

TEST(compares_within_its_size) {
  struct slice s = {"prefix and more", 6};
  assert_true(slice_is(s, "prefix"));
  assert_false(slice_is(s, "prefi"));
  assert_true(slice_contains(s, "fix"));
  assert_false(slice_contains(s, "fix "));
  assert_false(slice_consume(&s, "prefix "));
  assert_true(slice_consume(&s, "pre"));
  assert_slice(s, "fix");
  assert_true(slice_is(slice_of(NULL), ""));
}

TEST(trims_blanks) {
  assert_slice(slice_trim(slice_of(" \t a b\r\n")), "a b");
  assert_slice(slice_trim(slice_of(" \r")), "");
}

TEST(reads_only_whole_numbers_that_fit) {
  uint64_t n;
  assert_true(slice_to_number(slice_of("18446744073709551615"), 10, &n));
  assert_true(n == UINT64_MAX);
  assert_true(slice_to_number(slice_of("7fff"), 16, &n));
  assert_int_equal(n, 0x7fff);
  const char *const bad[] = {"", "18446744073709551616", "-1", "1a", " 1", "1.5"};
  for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(slice_to_number(slice_of(bad[i]), 10, &n));
}

TEST(fills_exactly) {
  for (size_t size = 0; size < 1100; size++) {
    char actual[1140] = {0}, expected[1140] = {0};
    bytes_fill(actual + 3, 0xa5, size);
    memset(expected + 3, 0xa5, size);
    assert_memory_equal(actual, expected, sizeof actual);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(splits_from_either_end),
      cmocka_unit_test(compares_within_its_size),
      cmocka_unit_test(trims_blanks),
      cmocka_unit_test(reads_only_whole_numbers_that_fit),
      cmocka_unit_test(fills_exactly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
