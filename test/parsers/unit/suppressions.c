/* Fuzzes the parser of suppression files, and holds their patterns against fnmatch. */
#include "report/rules.h"
#include <assert.h>
#include <fnmatch.h>
#include <string.h>

static void compare_with_fnmatch(struct slice pattern, const char *text) {
  const bool matches = rules_pattern_matches(pattern, slice_of(text));
  char glob[64];
  if (pattern.size + sizeof "**" > sizeof glob || memchr(pattern.data, 0, pattern.size) ||
      slice_contains(pattern, "?") || slice_contains(pattern, "["))
    return;
  struct text out = {glob, 0, sizeof glob};
  glob[0] = 0;
  if (!slice_consume(&pattern, "^")) text_add(&out, "*");
  text_add_raw(&out, pattern);
  if (pattern.size && glob[out.size - 1] == '$')
    glob[out.size - 1] = 0;
  else
    text_add(&out, "*");
  assert(matches == (fnmatch(glob, text, FNM_NOESCAPE) == 0));
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  struct rule rows[8];
  struct rules rules = {rows, 0, COUNT_OF(rows)};
  TEXT_ON_STACK(error, 64);
  const bool is_good = rules_parse(&rules, (struct slice){data, size}, "file", &error);
  assert(is_good == !error.size);
  for (const struct rule *rule = rows; rule < rows + rules.count; rule++) {
    assert((rule->kind < KIND_COUNT || rule->kind == KIND_ANY) && rule->pattern.size);
    assert(slice_trim(rule->pattern).size == rule->pattern.size);
    compare_with_fnmatch(rule->pattern, "aab::abab$");
  }
  return 0;
}
