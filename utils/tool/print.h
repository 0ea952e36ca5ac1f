/* tool/print.h: prints text that may quote an untrusted file. */
#pragma once
#include <stdio.h>

/* Prints like fprintf, but escapes every control character other than a newline. */
__attribute__((format(printf, 2, 3))) void print_escaped(FILE *stream, const char *format, ...);

/* Returns the ending that a noun takes after this number. */
static inline const char *print_plural(size_t count) { return count == 1 ? "" : "s"; }
