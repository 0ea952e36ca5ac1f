/* Unit tests of the response file syntax. */
#include "common/memory.h"
#include "wrapper/response.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void expect_list(struct list *words, char *const *expected) {
  size_t count = 0;
  while (expected[count]) count++;
  assert_int_equal(words->count, count);
  for (size_t i = 0; i < count; i++) assert_string_equal(words->items[i], expected[i]);
  list_free(words);
}

static void expect_split(const char *text, char *const *expected) {
  struct list words = {0};
  response_split(text, &words);
  expect_list(&words, expected);
}

static void blanks_divide_words(void **state) {
  (void)state;
  expect_split("", (char *[]){NULL});
  expect_split(" \r\n\t", (char *[]){NULL});
  expect_split("\xef\xbb\xbf-c\r\n\r\n  a.c \t-o a.o", (char *[]){"-c", "a.c", "-o", "a.o", NULL});
}

static void quotes_and_backslashes_join_words(void **state) {
  (void)state;
  expect_split("\"a b\" 'c d' e\\ f", (char *[]){"a b", "c d", "e f", NULL});
  expect_split("-D'S=\"x\"' \"it's \\\"\"", (char *[]){"-DS=\"x\"", "it's \"", NULL});
  expect_split("'never closed", (char *[]){"never closed", NULL});
  expect_split("end\\", (char *[]){"end\\", NULL});
}

static void written_arguments_read_back(void **state) {
  (void)state;
  char *const arguments[] = {"a b", "-DS=\"it's\"", "back\\slash", "line\nbreak", "100%s", NULL};
  char *text = response_join(arguments), *path = response_write(text);
  char *file = memory_format("@%s", path);
  free(text);
  free(path);
  struct list words = {0};
  response_expand(file, &words);
  expect_list(&words, arguments);
  free(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blanks_divide_words),
      cmocka_unit_test(quotes_and_backslashes_join_words),
      cmocka_unit_test(written_arguments_read_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
