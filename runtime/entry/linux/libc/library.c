/* entry/linux/libc/library.c: range checks for libc's conversions of numbers, text and time. */
#include "entry/linux/libc/checked.h"
#include <regex.h>
#include <time.h>

/* A number is read as far as the character that ends it. */
#define NUMBER(label, type, name, parameters, arguments)                                           \
  CHECKED_AS(label, type, name, parameters, arguments, char *own_end = NULL;                       \
             char **stop = end ? end : &own_end;                                                   \
             WRITES(end, end != NULL), READS(s, *stop > s ? (size_t)(*stop - s) + 1 : 1))
#define INTEGER(prefix, type, name)                                                                \
  NUMBER(#name, type, prefix##name, (const char *s, char **end, int base),                         \
         (s, base == 1 || base < 0 || base > 36 ? (*stop = (char *)s, stop) : stop, base))
#define INTEGERS(prefix)                                                                           \
  INTEGER(prefix, long, strtol)                                                                    \
  INTEGER(prefix, long, strtoll)                                                                   \
  INTEGER(prefix, unsigned long, strtoul)                                                          \
  INTEGER(prefix, unsigned long, strtoull)                                                         \
  INTEGER(prefix, long, strtoimax)                                                                 \
  INTEGER(prefix, unsigned long, strtoumax)
#define FLOATING(type, name) NUMBER(#name, type, name, (const char *s, char **end), (s, stop))

/* A conversion that reaches the terminator stores it, and says so by clearing the source. */
#define CONVERTS WRITES(to, to &&result != SIZE_MAX ? result + !*from : 0)

static size_t decimal_extent(const char *s) {
  size_t at = 0;
  while (s[at] == ' ' || (s[at] >= '\t' && s[at] <= '\r'))
    at++;
  at += s[at] == '-' || s[at] == '+';
  while (s[at] >= '0' && s[at] <= '9')
    at++;
  return at + 1;
}

// clang-format off
INTEGERS()
#if __GLIBC_PREREQ(2, 38)
INTEGERS(__isoc23_)
#endif
FLOATING(long double, strtold)
FLOATING(double, strtod)
FLOATING(float, strtof)
CHECKED(int, atoi, (const char *s), (s), READS(s, decimal_extent(s)), )
CHECKED(long, atol, (const char *s), (s), READS(s, decimal_extent(s)), )
CHECKED(long, atoll, (const char *s), (s), READS(s, decimal_extent(s)), )

CHECKED(double, frexp, (double x, int *to), (x, to), WRITES(to, 1), )
CHECKED(float, frexpf, (float x, int *to), (x, to), WRITES(to, 1), )
CHECKED(double, modf, (double x, double *to), (x, to), WRITES(to, 1), )
CHECKED(float, modff, (float x, float *to), (x, to), WRITES(to, 1), )
CHECKED(int, rand_r, (unsigned *seed), (seed), WRITES(seed, 1), )

/* Sorting moves whole objects, so it damages no vptr. */
CHECKED(long, qsort, (char *items, size_t n, size_t size, void *compare), (items, n, size, compare), READS(items, n > 1 ? n * size : 0), )
CHECKED(long, qsort_r, (char *items, size_t n, size_t size, void *compare, void *context), (items, n, size, compare, context), READS(items, n > 1 ? n * size : 0), )

FILLING(size_t, mbsrtowcs, (wchar_t *to, const char **from, size_t n, void *state), (to, from, n, state), , CONVERTS)
FILLING(size_t, wcsrtombs, (char *to, const wchar_t **from, size_t n, void *state), (to, from, n, state), , CONVERTS)
FILLING(size_t, mbsnrtowcs, (wchar_t *to, const char **from, size_t limit, size_t n, void *state), (to, from, limit, n, state), , CONVERTS)
FILLING(size_t, wcsnrtombs, (char *to, const wchar_t **from, size_t limit, size_t n, void *state), (to, from, limit, n, state), , CONVERTS)
CHECKED(ssize_t, wcrtomb, (char *to, wchar_t from, void *state), (to, from, state), , if (to) WRITES_RESULT(to, SIZE_MAX))
CHECKED(int, wctomb, (char *to, wchar_t from), (to, from), , if (to) WRITES_RESULT(to, SIZE_MAX))
CHECKED(size_t, wcsxfrm, (wchar_t *to, const wchar_t *from, size_t n), (to, from, n), READS_STRING(from), WRITES(to, min_size(result + 1, n)))
CHECKED(size_t, iconv, (void *state, char **from, size_t *from_left, char **to, size_t *to_left), (state, from, from_left, to, to_left), const char *start = to ? *to : NULL; if (from && *from) READS(*from, *from_left), if (start) WRITES(start, (size_t)(*to - start)))
CHECKED(char *, strerror_r, (int error, char *to, size_t n), (error, to, n), , if (result == to && n) WRITES_STRING(to))
CHECKED_AS("strerror_r", int, __xpg_strerror_r, (int error, char *to, size_t n), (error, to, n), , if (n) WRITES_STRING(to))
CHECKED(int, regcomp, (regex_t *to, const char *pattern, int flags), (to, pattern, flags), READS_STRING(pattern); WRITES(to, 1), )
CHECKED(int, regexec, (const regex_t *pattern, const char *s, size_t n, regmatch_t *to, int flags), (pattern, s, n, to, flags), READS(pattern, 1); if (!(flags & REG_STARTEND)) READS_STRING(s), WRITES(to, result || pattern->no_sub ? 0 : n))
CHECKED(size_t, regerror, (int error, const regex_t *pattern, char *to, size_t n), (error, pattern, to, n), , WRITES(to, min_size(result, n)))

CHECKED(size_t, strftime, (char *to, size_t n, const char *format, const struct tm *when), (to, n, format, when), READS_STRING(format), WRITES(to, result && to ? result + 1 : 0))
CHECKED(size_t, wcsftime, (wchar_t *to, size_t n, const wchar_t *format, const struct tm *when), (to, n, format, when), READS_STRING(format), WRITES(to, result && to ? result + 1 : 0))
CHECKED(char *, strptime, (const char *s, const char *format, struct tm *to), (s, format, to), READS_STRING(format), if (result) { READS(s, (size_t)(result - s)); WRITES(to, 1); })
CHECKED(time_t, mktime, (struct tm *when), (when), WRITES(when, 1), )
CHECKED(struct tm *, localtime, (const time_t *from), (from), READS(from, 1), )
CHECKED(struct tm *, gmtime, (const time_t *from), (from), READS(from, 1), )
CHECKED(char *, ctime, (const time_t *from), (from), READS(from, 1), )
CHECKED(struct tm *, localtime_r, (const time_t *from, struct tm *to), (from, to), READS(from, 1); WRITES(to, 1), )
CHECKED(struct tm *, gmtime_r, (const time_t *from, struct tm *to), (from, to), READS(from, 1); WRITES(to, 1), )
CHECKED(char *, ctime_r, (const time_t *from, char *to), (from, to), READS(from, 1), if (result) WRITES_STRING(to))
CHECKED(char *, asctime_r, (const struct tm *from, char *to), (from, to), READS(from, 1), if (result) WRITES_STRING(to))
// clang-format on
