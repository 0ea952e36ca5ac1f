/* common/match.h: compares a string with a prefix or a list of words. Nothing here allocates. */
#pragma once
#include <stdbool.h>
#include <string.h>

/* Returns what follows `prefix` in `text`, or null if `text` starts otherwise. */
static inline const char *match_prefix(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* Returns whether the first `length` bytes of `text` equal one of `words`, a list that is divided
 * by `separator`. */
static inline bool match_item(const char *text, size_t length, const char *words, char separator) {
  for (const char *word = words;;) {
    const char *end = strchrnul(word, separator);
    if ((size_t)(end - word) == length && memcmp(word, text, length) == 0)
      return true;
    if (!*end)
      return false;
    word = end + 1;
  }
}

/* Returns whether `text` is one of the space-separated `words`. */
static inline bool match_word(const char *text, const char *words) {
  return match_item(text, strlen(text), words, ' ');
}

/* Returns whether the comma-separated `list` holds `name`. */
static inline bool match_listed(const char *list, const char *name) {
  return match_item(name, strlen(name), list, ',');
}
