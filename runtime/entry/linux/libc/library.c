/* entry/linux/libc/library.c: range checks for libc's conversions of numbers, text and time. */
#include "entry/linux/libc/checked.h"
#include "members/marks.h"
#include <regex.h>
#include <time.h>

/* A number is read as far as the character that ends it. The check needs to know where that is, so
 * it passes an end pointer of its own if the program gives none. */
#define FLOATING(type, name)                                                                       \
  INTERCEPT(type, name, (const char *s, char **end)) {                                             \
    const struct caller caller = CALLER(#name);                                                    \
    char *own_end = NULL, **stop = end ? end : &own_end;                                           \
    WRITES(end, end != NULL);                                                                      \
    type result = REAL(name)(s, stop);                                                             \
    READS(s, *stop > s ? (size_t)(*stop - s) + 1 : 1);                                             \
    return result;                                                                                 \
  }

/* With an invalid base, libc reads nothing and does not set the end pointer. */
#define INTEGER(prefix, type, name)                                                                \
  INTERCEPT(type, prefix##name, (const char *s, char **end, int base)) {                           \
    const struct caller caller = CALLER(#name);                                                    \
    char *own_end = NULL, **stop = end ? end : &own_end;                                           \
    WRITES(end, end != NULL);                                                                      \
    READS_STRING_IF_STRICT(s, NO_LIMIT);                                                           \
    type result = REAL(prefix##name)(s, stop, base);                                               \
    if (base == 0 || (base >= 2 && base <= 36))                                                    \
      READS(s, (*stop > s ? (size_t)(*stop - s) : sign_extent(s)) + 1);                            \
    return result;                                                                                 \
  }

#define INTEGERS(prefix)                                                                           \
  INTEGER(prefix, long, strtol)                                                                    \
  INTEGER(prefix, long, strtoll)                                                                   \
  INTEGER(prefix, unsigned long, strtoul)                                                          \
  INTEGER(prefix, unsigned long, strtoull)                                                         \
  INTEGER(prefix, long, strtoimax)                                                                 \
  INTEGER(prefix, unsigned long, strtoumax)

/* Checks the output of mbsrtowcs and its relatives. If one of them reaches the terminator, it
 * stores that too, and sets `*from` to null. */
#define CONVERTS WRITES(to, to &&result != SIZE_MAX ? result + !*from : 0)

/* Returns the length of the blanks and the sign before a number. */
static size_t sign_extent(const char *s) {
  size_t at = 0;
  while (s[at] == ' ' || (s[at] >= '\t' && s[at] <= '\r'))
    at++;
  return at + (s[at] == '-' || s[at] == '+');
}

/* Returns how many characters atoi reads, including the one that ends the number. */
static size_t decimal_extent(const char *s) {
  size_t at = options.strict_string_checks ? LENGTH(s) : sign_extent(s);
  while (s[at] >= '0' && s[at] <= '9')
    at++;
  return at + 1;
}

INTEGERS()
INTEGERS(__isoc23_)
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
CHECKED(long double, frexpl, (long double x, int *to), (x, to), WRITES(to, 1), )
CHECKED(long double, modfl, (long double x, long double *to), (x, to), WRITES(to, 1), )
CHECKED(int, drand48_r, (void *state, double *to), (state, to), USES_HANDLE(state); WRITES(to, 1), )
CHECKED(int, lrand48_r, (void *state, long *to), (state, to), USES_HANDLE(state); WRITES(to, 1), )
CHECKED(int, random_r, (void *state, int32_t *to), (state, to), USES_HANDLE(state); WRITES(to, 1), )
CHECKED(int, rand_r, (unsigned *seed), (seed), WRITES(seed, 1), )

/* Sorting moves whole objects and so damages no vptr. It is therefore checked as a read, but it may
 * move a live object to the place of a destroyed one. */
CHECKED(long, qsort, (char *items, size_t n, size_t size, void *compare), (items, n, size, compare),
        READS(items, n > 1 ? n * size : 0), marks_clear((uintptr_t)items, n > 1 ? n * size : 0))
CHECKED(long, qsort_r, (char *items, size_t n, size_t size, void *compare, void *context),
        (items, n, size, compare, context), READS(items, n > 1 ? n * size : 0),
        marks_clear((uintptr_t)items, n > 1 ? n * size : 0))

INTERCEPT(size_t, mbsrtowcs, (wchar_t * to, const char **from, size_t n, void *state)) {
  const struct caller caller = CALLER("mbsrtowcs");
  size_t result = REAL(mbsrtowcs)(to, from, n, state);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, __mbsrtowcs_chk,
          (wchar_t * to, const char **from, size_t n, void *state, size_t room)) {
  const struct caller caller = CALLER("mbsrtowcs");
  CLAIMS(to, n);
  size_t result = REAL(__mbsrtowcs_chk)(to, from, n, state, room);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, wcsrtombs, (char *to, const wchar_t **from, size_t n, void *state)) {
  const struct caller caller = CALLER("wcsrtombs");
  size_t result = REAL(wcsrtombs)(to, from, n, state);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, __wcsrtombs_chk,
          (char *to, const wchar_t **from, size_t n, void *state, size_t room)) {
  const struct caller caller = CALLER("wcsrtombs");
  CLAIMS(to, n);
  size_t result = REAL(__wcsrtombs_chk)(to, from, n, state, room);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, mbsnrtowcs,
          (wchar_t * to, const char **from, size_t limit, size_t n, void *state)) {
  const struct caller caller = CALLER("mbsnrtowcs");
  size_t result = REAL(mbsnrtowcs)(to, from, limit, n, state);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, __mbsnrtowcs_chk,
          (wchar_t * to, const char **from, size_t limit, size_t n, void *state, size_t room)) {
  const struct caller caller = CALLER("mbsnrtowcs");
  CLAIMS(to, n);
  size_t result = REAL(__mbsnrtowcs_chk)(to, from, limit, n, state, room);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, wcsnrtombs,
          (char *to, const wchar_t **from, size_t limit, size_t n, void *state)) {
  const struct caller caller = CALLER("wcsnrtombs");
  size_t result = REAL(wcsnrtombs)(to, from, limit, n, state);
  CONVERTS;
  return result;
}

INTERCEPT(size_t, __wcsnrtombs_chk,
          (char *to, const wchar_t **from, size_t limit, size_t n, void *state, size_t room)) {
  const struct caller caller = CALLER("wcsnrtombs");
  CLAIMS(to, n);
  size_t result = REAL(__wcsnrtombs_chk)(to, from, limit, n, state, room);
  CONVERTS;
  return result;
}

INTERCEPT(ssize_t, wcrtomb, (char *to, wchar_t from, void *state)) {
  const struct caller caller = CALLER("wcrtomb");
  ssize_t result = REAL(wcrtomb)(to, from, state);
  if (to)
    WRITES_RESULT(to, SIZE_MAX);
  return result;
}

CHECKED(int, wctomb, (char *to, wchar_t from), (to, from), , if (to) WRITES_RESULT(to, SIZE_MAX))

INTERCEPT(size_t, wcsxfrm, (wchar_t * to, const wchar_t *from, size_t n)) {
  const struct caller caller = CALLER("wcsxfrm");
  READS_STRING(from);
  size_t result = REAL(wcsxfrm)(to, from, n);
  WRITES(to, min_size(result + 1, n));
  return result;
}

INTERCEPT(size_t, iconv,
          (void *state, char **from, size_t *from_left, char **to, size_t *to_left)) {
  const struct caller caller = CALLER("iconv");
  const char *start = to ? *to : NULL;
  if (from && *from)
    READS(*from, *from_left);
  size_t result = REAL(iconv)(state, from, from_left, to, to_left);
  if (start)
    WRITES(start, (size_t)(*to - start));
  return result;
}

INTERCEPT(char *, strerror_r, (int error, char *to, size_t n)) {
  const struct caller caller = CALLER("strerror_r");
  char *result = REAL(strerror_r)(error, to, n);
  if (result == to && n)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, __xpg_strerror_r, (int error, char *to, size_t n)) {
  const struct caller caller = CALLER("strerror_r");
  int result = REAL(__xpg_strerror_r)(error, to, n);
  if (n)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, regcomp, (regex_t * to, const char *pattern, int flags)) {
  const struct caller caller = CALLER("regcomp");
  READS_STRING(pattern);
  WRITES(to, 1);
  return REAL(regcomp)(to, pattern, flags);
}

INTERCEPT(int, regexec,
          (const regex_t *pattern, const char *s, size_t n, regmatch_t *to, int flags)) {
  const struct caller caller = CALLER("regexec");
  READS(pattern, 1);
  if (!(flags & REG_STARTEND))
    READS_STRING(s);
  int result = REAL(regexec)(pattern, s, n, to, flags);
  WRITES(to, result || pattern->no_sub ? 0 : n);
  return result;
}

INTERCEPT(size_t, regerror, (int error, const regex_t *pattern, char *to, size_t n)) {
  const struct caller caller = CALLER("regerror");
  size_t result = REAL(regerror)(error, pattern, to, n);
  WRITES(to, min_size(result, n));
  return result;
}

INTERCEPT(size_t, strftime, (char *to, size_t n, const char *format, const struct tm *when)) {
  const struct caller caller = CALLER("strftime");
  READS_STRING(format);
  size_t result = REAL(strftime)(to, n, format, when);
  WRITES(to, result && to ? result + 1 : 0);
  return result;
}

INTERCEPT(size_t, wcsftime,
          (wchar_t * to, size_t n, const wchar_t *format, const struct tm *when)) {
  const struct caller caller = CALLER("wcsftime");
  READS_STRING(format);
  size_t result = REAL(wcsftime)(to, n, format, when);
  WRITES(to, result && to ? result + 1 : 0);
  return result;
}

INTERCEPT(char *, strptime, (const char *s, const char *format, struct tm *to)) {
  const struct caller caller = CALLER("strptime");
  READS_STRING(format);
  char *result = REAL(strptime)(s, format, to);
  if (result) {
    READS(s, (size_t)(result - s));
    WRITES(to, 1);
  }
  return result;
}

CHECKED(long, regfree, (regex_t * pattern), (pattern), READS(pattern, 1), )
CHECKED(char *, asctime, (const struct tm *from), (from), READS(from, 1), )
CHECKED(time_t, mktime, (struct tm * when), (when), WRITES(when, 1), )
CHECKED(struct tm *, localtime, (const time_t *from), (from), READS(from, 1), )
CHECKED(struct tm *, gmtime, (const time_t *from), (from), READS(from, 1), )
CHECKED(char *, ctime, (const time_t *from), (from), READS(from, 1), )

INTERCEPT(struct tm *, localtime_r, (const time_t *from, struct tm *to)) {
  const struct caller caller = CALLER("localtime_r");
  READS(from, 1);
  WRITES(to, 1);
  return REAL(localtime_r)(from, to);
}

INTERCEPT(struct tm *, gmtime_r, (const time_t *from, struct tm *to)) {
  const struct caller caller = CALLER("gmtime_r");
  READS(from, 1);
  WRITES(to, 1);
  return REAL(gmtime_r)(from, to);
}

INTERCEPT(char *, ctime_r, (const time_t *from, char *to)) {
  const struct caller caller = CALLER("ctime_r");
  READS(from, 1);
  char *result = REAL(ctime_r)(from, to);
  if (result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(char *, asctime_r, (const struct tm *from, char *to)) {
  const struct caller caller = CALLER("asctime_r");
  READS(from, 1);
  char *result = REAL(asctime_r)(from, to);
  if (result)
    WRITES_STRING(to);
  return result;
}
