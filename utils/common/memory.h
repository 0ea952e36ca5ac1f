/* common/memory.h: allocation for short-lived programs. Running out of memory ends the process. */
#pragma once
#include <stdarg.h>

/* Returns `block`, the result of an allocating call. Ends the process if it is null. */
__attribute__((returns_nonnull)) void *memory_require(void *block);

/* Both functions format like printf into a new string, which the caller frees. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *memory_format(const char *format, ...);
__attribute__((returns_nonnull)) char *memory_format_list(const char *format, va_list values);
