/* Unit tests of formatting. */
#include "base/text.h"
#include "unit.h"

#define assert_like_printf(...)                       \
  do {                                                \
    TEXT_ON_STACK(actual, 128);                       \
    char expected[128];                               \
    text_add(&actual, __VA_ARGS__);                   \
    snprintf(expected, sizeof expected, __VA_ARGS__); \
    assert_string_equal(actual.data, expected);       \
  } while (0)

TEST(formats_like_printf) {
  assert_like_printf("%d %d %ld %u %zu", 0, INT32_MIN, INT64_MIN, UINT32_MAX, SIZE_MAX);
  assert_like_printf("%x|%012zx|%5lu|%-4lu|%2d", 255U, (size_t)0xabc, 42UL, 7UL, 12345);
  assert_like_printf("%s|%5s|%-*s|%.*s|%c|%%", "a", "b", 3, "c", 2, "def", 'g');
}

TEST(drops_what_does_not_fit) {
  char buffer[8] = "-------";
  struct text text = {buffer, 0, 4};
  text_add(&text, "%s%d", "ab", 123);
  assert_memory_equal(buffer, "ab1\0---", sizeof buffer);
  assert_int_equal(text.size, 3);
}

TEST(disarms_control_characters) {
  TEXT_ON_STACK(text, 32);
  text_add(&text, "%s\n", "\033[2J\r\n\t\x7f\xc2\x9b£");
  assert_string_equal(text.data, "?[2J??\t??£\n");
}

static void assert_json(const char *string, const char *expected) {
  TEXT_ON_STACK(text, 64);
  text_add_json(&text, slice_of(string));
  assert_string_equal(text.data, expected);
}

TEST(writes_json_strings) {
  assert_json("a\"\\\n", "\"a\\\"\\\\\\u000a\"");
  assert_json("é日😀", "\"é日😀\"");
}

TEST(replaces_what_is_not_utf8) {
  assert_json("\xff", "\"\\ufffd\"");
  assert_json("\xe6\x97", "\"\\ufffd\\ufffd\"");                       /* Cut short. */
  assert_json("\xc0\xaf", "\"\\ufffd\\ufffd\"");                       /* Overlong. */
  assert_json("\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\"");            /* A surrogate. */
  assert_json("\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""); /* Past U+10FFFF. */
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(formats_like_printf),
      cmocka_unit_test(drops_what_does_not_fit),
      cmocka_unit_test(disarms_control_characters),
      cmocka_unit_test(writes_json_strings),
      cmocka_unit_test(replaces_what_is_not_utf8),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
