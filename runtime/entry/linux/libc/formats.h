/* entry/linux/libc/formats.h: checks what a printf or scanf format does with its arguments. Where a
 * format is beyond it, as with %1$s, it checks no further. */
#pragma once
#include "check/access.h"
#include <stdarg.h>

/* `unit` is the size of the format's characters. None of these uses up `arguments`. */
void formats_check_print(const void *format, size_t unit, va_list arguments, struct caller caller);
/* The program has given this letter a meaning of its own, which may take any arguments. */
void formats_note_custom(int conversion);
/* After the call, which made `assigned` assignments. */
void formats_check_scan(const void *format, size_t unit, int assigned, va_list arguments,
                        struct caller caller);
