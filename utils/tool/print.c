/* tool/print.c: keeps a file's bytes from steering the terminal. */
#include "tool/print.h"

#include "common/memory.h"
#include <stdarg.h>
#include <stdlib.h>

void print_escaped(FILE *stream, const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *text = memory_format_list(format, values);
  va_end(values);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* A C1 control, in UTF-8. */
      fprintf(stream, "\\u%04x", *++at);
    else if ((*at < ' ' && *at != '\n') || *at == 0x7f)
      fprintf(stream, "\\x%02x", *at);
    else
      fputc(*at, stream);
  }
  free(text);
}
