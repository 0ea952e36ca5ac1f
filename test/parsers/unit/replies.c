/* Fuzzes the parser of llvm-symbolizer's replies, and the JSON strings that are made of them. */
#include "base/text.h"
#include "trace/symbolize.h"
#include <assert.h>
#include <jansson.h>
#include <stdlib.h>

static void require_valid_json(struct slice string) {
  const size_t capacity = string.size * sizeof "\\u0000" + sizeof "\"\"";
  struct text out = {malloc(capacity), 0, capacity};
  text_add_json(&out, string);
  json_t *value = json_loadb(out.data, out.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
  assert(json_is_string(value) && json_string_length(value) >= string.size);
  json_decref(value);
  free(out.data);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  struct symbols s = {.rest = {data, size}};
  for (size_t left = size; symbolize_next(&s); left = s.rest.size) {
    assert(s.rest.size < left);
    require_valid_json(s.location.function);
    require_valid_json(s.location.file);
  }
  return 0;
}
