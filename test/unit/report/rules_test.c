/* Unit tests of suppression rules and their patterns. */
#include "report/rules.h"
#include "unit.h"

static struct rule records[2];

/* Returns the error, which is empty if there is none. */
static const char *parse(const char *text) {
  static char buffer[256];
  struct text error = {buffer, 0, sizeof buffer};
  buffer[0] = 0;
  const bool is_good = rules_parse(&(struct rules){records, 0, COUNT_OF(records)}, slice_of(text), "file", &error);
  assert_int_equal(is_good, error.size == 0);
  return buffer;
}

static void assert_rule(const char *text, enum kind kind, enum rule_field field, const char *pattern) {
  assert_string_equal(parse(text), "");
  assert_int_equal(records[0].kind, kind);
  assert_int_equal(records[0].field, field);
  assert_slice(records[0].pattern, pattern);
}

TEST(reads_kind_field_and_pattern) {
  assert_rule("double-free:Cache::drop", KIND_DOUBLE_FREE, FIELD_ANY, "Cache::drop");
  assert_rule("*:src:a.c", KIND_ANY, FIELD_FILE, "a.c");
  assert_rule("leak:class:ns::Node", KIND_MEMORY_LEAK, FIELD_CLASS, "ns::Node");
  assert_rule("interceptor_via_lib:libz.so", KIND_ANY, FIELD_MODULE, "libz.so");
  assert_rule("\xef\xbb\xbf\r\n # note\r\n\tleak : fun : operator new \r\n", KIND_MEMORY_LEAK, FIELD_FUNCTION, "operator new");
  assert_int_equal(records[0].line, 3);
  assert_rule("# note\rleak:a\r", KIND_MEMORY_LEAK, FIELD_ANY, "a");
}

TEST(tells_a_field_from_a_name) {
  assert_rule("leak:module::load", KIND_MEMORY_LEAK, FIELD_ANY, "module::load");
  assert_rule("leak:fun", KIND_MEMORY_LEAK, FIELD_ANY, "fun");
  assert_rule("leak:label[abi:cxx11]", KIND_MEMORY_LEAK, FIELD_ANY, "label[abi:cxx11]");
}

TEST(names_the_bad_line) {
  assert_non_null(strstr(parse("\nleak"), "file:2: expected KIND:PATTERN"));
  assert_non_null(strstr(parse("leak:fun: "), "file:1: expected KIND:PATTERN"));
  assert_non_null(strstr(parse("leek:a"), "file:1: 'leek' is no report kind"));
  assert_string_equal(parse("leak:function:parse"), "file:1: 'function' is no field; use fun, src, module or class");
  assert_string_equal(parse("leak\xc2\xa0:a"), "file:1: the line has a no-break space (U+00A0); retype it");
  assert_string_equal(parse("leak:a\nleak:b\nleak:c"), "file:3: more than the limit of 2 rules");
}

static bool matches(const char *pattern, const char *text) { return rules_pattern_matches(slice_of(pattern), slice_of(text)); }

TEST(matches_anywhere_unless_tied) {
  assert_true(matches("aab", "aaab!"));
  assert_true(matches("^ab", "abc") && !matches("^bc", "abc"));
  assert_true(matches("ab$", "abab") && !matches("ab$", "abc"));
  assert_true(matches("^ab$", "ab") && !matches("^ab$", "abab"));
  assert_false(matches("abc", "ab"));
}

TEST(lets_a_star_take_any_run) {
  assert_true(matches("^a*b*c$", "abc") && matches("^a*b*c$", "a-bb-c-c"));
  assert_true(matches("^a*$", "a") && matches("**", "a"));
  assert_false(matches("b*a", "ab"));
  assert_false(matches("*", "")); /* What is unknown matches nothing. */
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_kind_field_and_pattern),
      cmocka_unit_test(tells_a_field_from_a_name),
      cmocka_unit_test(names_the_bad_line),
      cmocka_unit_test(matches_anywhere_unless_tied),
      cmocka_unit_test(lets_a_star_take_any_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
