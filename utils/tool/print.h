/* tool/print.h: output that may quote an untrusted file, and so has control characters escaped. */
#pragma once
#include <stdio.h>

/* Like fprintf. Of the control characters, only newlines are written as they are. */
__attribute__((format(printf, 2, 3))) void print_escaped(FILE *stream, const char *format, ...);
