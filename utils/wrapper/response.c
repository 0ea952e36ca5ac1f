/* wrapper/response.c: reads and writes response files. */
#include "wrapper/response.h"

#include "common/match.h"
#include "common/memory.h"
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static const char blanks[] = " \t\r\n";

void response_split(const char *text, struct list *out) {
  const char *after_mark = match_prefix(text, "\xef\xbb\xbf");
  char *word = memory_require(malloc(strlen(text) + 1));
  size_t length = 0;
  char quote = '\0';
  for (const char *at = after_mark ? after_mark : text;; at++) {
    if (!*at || (!quote && strchr(blanks, *at))) {
      if (length)
        list_adopt(out, memory_require(strndup(word, length)));
      length = 0;
      if (!*at)
        break;
    } else if (*at == '\\' && at[1]) {
      word[length++] = *++at;
    } else if (*at == quote) {
      quote = '\0';
    } else if (!quote && (*at == '"' || *at == '\'')) {
      quote = *at;
    } else {
      word[length++] = *at;
    }
  }
  free(word);
}

/* Appends the words of a response file to `words`. Returns false if there is no such file. */
static bool read_words(const char *path, struct list *words) {
  FILE *file = fopen(path, "re");
  if (!file && errno == ENOENT)
    return false;
  if (!file)
    err(1, "error: cannot open response file '%s'", path);
  char *text = NULL;
  size_t capacity = 0;
  ssize_t length = getdelim(&text, &capacity, '\0', file);
  if (length < 0 && !feof(file))
    err(1, "error: cannot read response file '%s'", path);
  if (length > 0 && text[length - 1] == '\0')
    errx(1, "error: response file '%s' holds a zero byte; it must be UTF-8 text", path);
  if (length > 0)
    response_split(text, words);
  free(text);
  fclose(file);
  return true;
}

static void expand(const char *argument, int depth, struct list *out) {
  struct list words = {0};
  if (argument[0] != '@' || !read_words(argument + 1, &words)) {
    list_add(out, argument);
    return;
  }
  if (depth == RESPONSE_MAX_DEPTH)
    errx(1, "error: response files nest more than %d deep; does '%s' include itself?",
         RESPONSE_MAX_DEPTH, argument + 1);
  for (size_t i = 0; i < words.count; i++)
    expand(words.items[i], depth + 1, out);
  list_free(&words);
}

void response_expand(const char *argument, struct list *out) { expand(argument, 0, out); }

char *response_join(char *const *arguments) {
  char *text;
  size_t size;
  FILE *stream = memory_require(open_memstream(&text, &size));
  for (; *arguments; arguments++) {
    for (const char *at = *arguments; *at; at++) {
      if (strchr(blanks, *at) || strchr("\\\"'`$&;|<>()*?[]{}#~!", *at))
        fputc('\\', stream);
      fputc(*at, stream);
    }
    if (arguments[1])
      fputc(' ', stream);
  }
  return memory_require(fclose(stream) == 0 ? text : NULL);
}

char *response_write(const char *text) {
  int descriptor = memfd_create("vptrsan", 0);
  if (descriptor < 0 || dprintf(descriptor, "%s", text) < 0)
    err(1, "error: cannot write a temporary file");
  return memory_format("/proc/self/fd/%d", descriptor);
}
