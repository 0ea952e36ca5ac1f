/* Unit tests of the parser of options. */
#include "base/options.h"
#include "unit.h"

static struct options parsed;

/* Returns the error, which is empty if there is none. */
static const char *parse(const char *pairs, bool is_foreign) {
  static char buffer[256];
  struct text error = {buffer, 0, sizeof buffer};
  buffer[0] = 0;
  options_set_defaults(&parsed);
  const bool is_good = options_parse(&parsed, slice_of(pairs), is_foreign, &error);
  assert_int_equal(is_good, error.size == 0);
  return buffer;
}

TEST(takes_every_default) {
#define OPTION(type, name, initial, help) assert_string_equal(parse(#name "=" initial, false), "");
#include "base/options.def"
#undef OPTION
  assert_true(parsed.halt_on_error);
  assert_true(parsed.malloc_context_size == OPTION_AUTO);
}

TEST(takes_any_separator_and_lets_the_last_win) {
  assert_string_equal(parse(" :exitcode=3,guard=true\r\n\tcolor=never::exitcode=255:symbolize=no ", false), "");
  assert_int_equal(parsed.exitcode, 255);
  assert_int_equal(parsed.color, WHEN_NEVER);
  assert_true(parsed.guard);
  assert_false(parsed.symbolize);
}

TEST(takes_quoted_values) {
  assert_string_equal(parse("log_path='a b:c':json_path=\"it's\":suppressions=a=b", false), "");
  assert_string_equal(parsed.log_path.text, "a b:c");
  assert_string_equal(parsed.json_path.text, "it's");
  assert_string_equal(parsed.suppressions.text, "a=b");
}

TEST(names_each_mistake) {
  assert_string_equal(parse("guard", false), "expected NAME=VALUE, but found 'guard' (quote a value that has blanks, colons or commas)");
  assert_string_equal(parse("gaurd=1", false), "unknown option 'gaurd' (help=1 lists them)");
  assert_string_equal(parse("guard=", false), "'guard' must be 0 or 1, not ''");
  assert_string_equal(parse("exitcode=256", false), "'exitcode' must be a number from 0 to 255, not '256'");
  assert_string_equal(parse("guard_budget_mb=8G", false), "'guard_budget_mb' must be a whole number, at most 2^40, not '8G'");
  assert_string_equal(parse("guard_side=up", false), "'guard_side' must be right|left|random, not 'up'");
  assert_string_equal(parse("log_path='a", false), "the value of 'log_path' has no closing quote");
}

TEST(goes_on_through_foreign_text) {
  assert_string_equal(parse("verbosity=2:include='a:exitcode=9':guard=1", true), "");
  assert_true(parsed.guard && parsed.exitcode == 1);
  assert_string_equal(parse("symbolize=7:color=red:exitcode=9", true), "'symbolize' must be 0 or 1, not '7'");
  assert_true(parsed.symbolize && parsed.exitcode == 9);
}

TEST(has_limits) {
  static char text[OPTIONS_TEXT_MAX + 2] = "log_path=";
  memset(text + strlen(text), 'x', OPTION_PATH_MAX - 1);
  assert_string_equal(parse(text, false), "");
  text[strlen(text)] = 'x';
  assert_non_null(strstr(parse(text, false), "must be a path of at most 4095 bytes"));
  memset(text, ':', OPTIONS_TEXT_MAX);
  assert_string_equal(parse(text, false), "");
  text[OPTIONS_TEXT_MAX] = ':';
  assert_string_equal(parse(text, false), "longer than the limit of 65536 bytes");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(takes_every_default),
      cmocka_unit_test(takes_any_separator_and_lets_the_last_win),
      cmocka_unit_test(takes_quoted_values),
      cmocka_unit_test(names_each_mistake),
      cmocka_unit_test(goes_on_through_foreign_text),
      cmocka_unit_test(has_limits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
