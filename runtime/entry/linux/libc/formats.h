/* entry/linux/libc/formats.h: checks the memory that a printf or scanf format reads and writes
 * through its arguments. The check stops at the first conversion that it does not understand, such
 * as %1$s.
 *
 * `unit` is the size of one character of the format. `arguments` is copied, so the caller can still
 * use it. Nothing here locks or allocates. */
#pragma once
#include "check/access.h"
#include <stdarg.h>

/* Checks a printf format and its arguments. Call it before the real function. */
void formats_check_print(const void *format, size_t unit, va_list arguments, struct caller caller);
/* Records that the program has given this printf conversion its own meaning, with any arguments. */
void formats_note_custom(int conversion);
/* Checks a scanf format and its arguments. Call it after the real function, whose result is
 * `assigned`. */
void formats_check_scan(const void *format, size_t unit, int assigned, va_list arguments,
                        struct caller caller);
