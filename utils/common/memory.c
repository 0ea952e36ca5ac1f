/* common/memory.c: allocates, and ends the process if memory runs out. */
#include "common/memory.h"

#include <err.h>
#include <stdio.h>

void *memory_require(void *block) {
  if (!block)
    errx(2, "error: out of memory");
  return block;
}

char *memory_format_list(const char *format, va_list values) {
  char *text;
  return memory_require(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *memory_format(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text = memory_format_list(format, values);
  va_end(values);
  return text;
}
