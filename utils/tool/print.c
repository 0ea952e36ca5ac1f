/* tool/print.c: escapes control characters, so that text from a file cannot control the
 * terminal. */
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
    /* This is a C1 control character in UTF-8. */
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
      fprintf(stream, "\\u%04x", *++at);
    else if ((*at < ' ' && *at != '\n') || *at == 0x7f)
      fprintf(stream, "\\x%02x", *at);
    else
      fputc(*at, stream);
  }
  free(text);
}
