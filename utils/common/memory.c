/* common/memory.c: allocation that cannot fail. */
#include "common/memory.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>

void *memory_require(void *block) {
  if (!block)
    errx(2, "error: out of memory");
  return block;
}

char *memory_format(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text;
  int length = vasprintf(&text, format, values);
  va_end(values);
  return memory_require(length < 0 ? NULL : text);
}
