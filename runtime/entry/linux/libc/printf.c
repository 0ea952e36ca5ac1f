/* entry/linux/libc/printf.c: range checks for the printf and scanf families. */
#include "entry/linux/libc/checked.h"
#include "entry/linux/libc/formats.h"
#include <stdio.h>

/* Defines two interceptors with the same checks: `name` takes `...`, and `vname` takes a va_list.
 * The last parameter must be called `format`. The checks find the further arguments in `list`. */
#define VARIADIC(label, name, vname, parameters, arguments, before, after)                         \
  DECLARE_REAL(int, vname, (UNWRAP parameters, va_list));                                          \
  ALWAYS_INLINE int checked_##vname(UNWRAP parameters, va_list list, struct caller caller) {       \
    va_list copy;                                                                                  \
    before;                                                                                        \
    va_copy(copy, list);                                                                           \
    const int result = REAL(vname)(UNWRAP arguments, copy);                                        \
    va_end(copy);                                                                                  \
    after;                                                                                         \
    return result;                                                                                 \
  }                                                                                                \
  REPLACE(int, vname, (UNWRAP parameters, va_list list)) {                                         \
    return checked_##vname(UNWRAP arguments, list, CALLER("v" label));                             \
  }                                                                                                \
  REPLACE(int, name, (UNWRAP parameters, ...)) {                                                   \
    va_list list;                                                                                  \
    va_start(list, format);                                                                        \
    const int result = checked_##vname(UNWRAP arguments, list, CALLER(label));                     \
    va_end(list);                                                                                  \
    return result;                                                                                 \
  }

/* The call prints or scans the arguments in `list`, as `format` says. */
#define PRINTS formats_check_print(format, sizeof *format, list, caller)
#define SCANS formats_check_scan(format, sizeof *format, result, list, caller)
/* The call has stored `result` characters and a terminator, up to `limit` in all. */
#define FILLS(to, limit) WRITES(to, result < 0 ? 0 : min_size((size_t)result + 1, limit))
/* The same check for snprintf and swprintf. When swprintf runs out of room it fails, having filled
 * all but the last element. */
#define FILLS_UP_TO(to, n)                                                                         \
  FILLS(to, n);                                                                                    \
  WRITES(to, result < 0 && (n) && sizeof *(to) > 1 ? LENGTH_UP_TO(to, (n) - 1) : 0)

/* Each of the next three macros also defines the `_chk` variants, which take a flag before the
 * format. `T` is the character type. */
#define PRINTING(T, name, type, first, before, after)                                              \
  VARIADIC(#name, name, v##name, (type first, const T *format), (first, format), before;           \
           PRINTS, after)                                                                          \
  VARIADIC(#name, __##name##_chk, __v##name##_chk, (type first, int flag, const T *format),        \
           (first, flag, format), before;                                                          \
           PRINTS, after)
#define PRINTING_OUT(T, name)                                                                      \
  VARIADIC(#name, name, v##name, (const T *format), (format), PRINTS, )                            \
  VARIADIC(#name, __##name##_chk, __v##name##_chk, (int flag, const T *format), (flag, format),    \
           PRINTS, )
#define BOUNDED(T, name)                                                                           \
  VARIADIC(#name, name, v##name, (T * to, size_t n, const T *format), (to, n, format), PRINTS,     \
           FILLS_UP_TO(to, n))                                                                     \
  VARIADIC(#name, __##name##_chk, __v##name##_chk,                                                 \
           (T * to, size_t n, int flag, size_t room, const T *format),                             \
           (to, n, flag, room, format), PRINTS;                                                    \
           CLAIMS(to, n), FILLS_UP_TO(to, n))
#define SCANNING(prefix, T, scanf)                                                                 \
  VARIADIC(#scanf, prefix##scanf, prefix##v##scanf, (const T *format), (format), , SCANS)          \
  VARIADIC("f" #scanf, prefix##f##scanf, prefix##vf##scanf, (FILE * file, const T *format),        \
           (file, format), USES_HANDLE(file), SCANS)                                               \
  VARIADIC("s" #scanf, prefix##s##scanf, prefix##vs##scanf, (const T *from, const T *format),      \
           (from, format), READS_STRING(from), SCANS)

PRINTING_OUT(char, printf)
PRINTING_OUT(wchar_t, wprintf)
PRINTING(char, fprintf, FILE *, file, USES_HANDLE(file), )
PRINTING(wchar_t, fwprintf, FILE *, file, USES_HANDLE(file), )
PRINTING(char, dprintf, int, descriptor, , )
PRINTING(char, asprintf, char **, to, , SETS(to))
BOUNDED(char, snprintf)
BOUNDED(wchar_t, swprintf)
SCANNING(, char, scanf)
SCANNING(, wchar_t, wscanf)
SCANNING(__isoc99_, char, scanf)
SCANNING(__isoc99_, wchar_t, wscanf)
SCANNING(__isoc23_, char, scanf)
SCANNING(__isoc23_, wchar_t, wscanf)

/* On an overflow, __sprintf_chk would abort before the check that follows the call. So this
 * function measures the text and checks the destination first. */
static void check_fortified(char *to, size_t room, const char *format, va_list list,
                            struct caller caller) {
  PRINTS;
  if (room == SIZE_MAX)
    return;
  va_list copy;
  va_copy(copy, list);
  const int result = REAL(vsnprintf)(NULL, 0, format, copy);
  va_end(copy);
  FILLS(to, SIZE_MAX);
}

VARIADIC("sprintf", sprintf, vsprintf, (char *to, const char *format), (to, format), PRINTS,
         FILLS(to, SIZE_MAX))
VARIADIC("sprintf", __sprintf_chk, __vsprintf_chk,
         (char *to, int flag, size_t room, const char *format), (to, flag, room, format),
         check_fortified(to, room, format, list, caller), FILLS(to, SIZE_MAX))

/* A program may define conversions of its own, and the format check must not interpret those. */
#define REGISTERING(name)                                                                          \
  INTERCEPT(int, name, (int conversion, void *print, void *describe)) {                            \
    formats_note_custom(conversion);                                                               \
    return REAL(name)(conversion, print, describe);                                                \
  }

REGISTERING(register_printf_specifier)
REGISTERING(register_printf_function)
