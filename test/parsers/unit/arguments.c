/* Fuzzes the wrappers' readers of response files and of command lines. */
#include "common/memory.h"
#include "wrapper/args.h"
#include "wrapper/response.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void require_round_trip(const struct list *words) {
  char *joined = response_join(words->items);
  char *line = memory_format(" %s", joined); /* At the very start, a BOM is no part of a word. */
  struct list again = {0};
  response_split(line, &again);
  assert(again.count == words->count);
  for (size_t i = 0; i < words->count; i++) assert(strcmp(again.items[i], words->items[i]) == 0);
  list_free(&again);
  free(line);
  free(joined);
}

/* The wrapper would open them. */
static bool names_files(const struct list *words) {
  struct settings settings = {0};
  for (size_t i = 0; i < words->count; i++)
    if (settings_claims(words->items[i])) free(settings_apply(&settings, words->items[i]));
  const bool result = settings.afl_folder || settings.ignorelists.count;
  list_free(&settings.ignorelists);
  return result;
}

static void require_arguments_kept(const struct list *words) {
  struct list out = {0};
  bool is_query;
  char *error = args_rewrite(&(struct toolchain){BUILD_PREFIX, 19}, words, &out, &is_query);
  for (size_t i = 0, at = 0; !error && !is_query && i < words->count; i++) {
    if (words->items[i][0] == '-') continue;
    while (at < out.count && strcmp(out.items[at], words->items[i]) != 0) at++;
    assert(at < out.count);
    at++;
  }
  free(error);
  list_free(&out);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char *text = strndup(data, size);
  struct list words = {0};
  response_split(text, &words);
  if (words.count) require_round_trip(&words);
  if (!names_files(&words)) require_arguments_kept(&words);
  list_free(&words);
  free(text);
  return 0;
}
