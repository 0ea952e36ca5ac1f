/* entry/linux/libc/string.c: range checks for <string.h> and <wchar.h>, and for the compiler's
 * memory intrinsics. Where a macro takes `T`, that is the character type: char or wchar_t. */
#include "entry/linux/libc/checked.h"
#include "entry/linux/libc/compare_hooks.h"

#define COPYING(T, memcpy, mempcpy, memmove, memset)                                               \
  FORTIFIED(T *, memcpy, (T * to, const T *from, size_t n), (to, from, n), COPIES(to, from, n), )  \
  FORTIFIED(T *, mempcpy, (T * to, const T *from, size_t n), (to, from, n), COPIES(to, from, n), ) \
  FORTIFIED(T *, memmove, (T * to, const T *from, size_t n), (to, from, n), MOVES(to, from, n), )  \
  FORTIFIED(T *, memset, (T * to, int value, size_t n), (to, value, n), WRITES(to, n), )

/* COPIES allows a copy onto itself, because compilers assign structs with memcpy. No compiler adds
 * a string copy of its own, so here that counts as an overlap. */
ALWAYS_INLINE void check_string_copy(void *to, const void *from, size_t size,
                                     struct caller caller) {
  access_copy(to, from, size, caller);
  if (to == from && size)
    access_report_overlap(to, from, size, caller);
}

/* These are the checks of strcpy, strncpy, strcat and strncat, in that order. */
#define COPIES_STRING check_string_copy(to, from, (LENGTH(from) + 1) * sizeof *to, caller)
#define COPIES_AND_PADS                                                                            \
  check_string_copy(to, from, min_size(LENGTH_UP_TO(from, n) + 1, n) * sizeof *to, caller);        \
  WRITES(to, n)
#define APPENDS_STRING                                                                             \
  READS_STRING(to);                                                                                \
  COPIES(to + LENGTH(to), from, LENGTH(from) + 1)
#define APPENDS_UP_TO_N                                                                            \
  READS_STRING(to);                                                                                \
  READS_STRING_UP_TO(from, n);                                                                     \
  const __typeof__(to) end = to + LENGTH(to);                                                      \
  const size_t appended = LENGTH_UP_TO(from, n);                                                   \
  WRITES(end, appended + 1);                                                                       \
  if (n && from <= end && end < from + n && from + appended >= end)                                \
  access_report_overlap(end, from, (appended + 1) * sizeof *to, caller)

#define STRING_COPY(T, name)                                                                       \
  FORTIFIED(T *, name, (T * to, const T *from), (to, from), COPIES_STRING, )
#define PADDED_COPY(T, name)                                                                       \
  FORTIFIED(T *, name, (T * to, const T *from, size_t n), (to, from, n), COPIES_AND_PADS, )
#define APPENDING(T, strcat, strncat)                                                              \
  FORTIFIED(T *, strcat, (T * to, const T *from), (to, from), APPENDS_STRING, )                    \
  FORTIFIED(T *, strncat, (T * to, const T *from, size_t n), (to, from, n), APPENDS_UP_TO_N, )

#define TELL_STRSTR_HOOK_char TELL_HOOK(strstr, s, part)
#define TELL_STRSTR_HOOK_wchar_t

/* A search reads only as far as what it finds, so most of these check after the call. */
#define SEARCHING(T, strnlen, strchr, strrchr, strchrnul, strstr, strspn, strcspn, strpbrk)        \
  CHECKED(size_t, strnlen, (const T *s, size_t n), (s, n), , READS(s, min_size(result + 1, n)))    \
  CHECKED(T *, strrchr, (const T *s, int c), (s, c), READS_STRING(s), )                            \
  CHECKED(T *, strchrnul, (const T *s, int c), (s, c), , READS(s, (size_t)(result - s) + 1))       \
  INTERCEPT(T *, strchr, (const T *s, int c)) {                                                    \
    const struct caller caller = CALLER(#strchr);                                                  \
    READS_STRING_IF_STRICT(s, NO_LIMIT);                                                           \
    T *result = REAL(strchr)(s, c);                                                                \
    READS(s, (result ? (size_t)(result - s) : LENGTH(s)) + 1);                                     \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(T *, strstr, (const T *s, const T *part)) {                                            \
    const struct caller caller = CALLER(#strstr);                                                  \
    READS_STRING_IF_STRICT(s, NO_LIMIT);                                                           \
    READS_STRING(part);                                                                            \
    T *result = REAL(strstr)(s, part);                                                             \
    READS(s, result ? (size_t)(result - s) + LENGTH(part) : LENGTH(s) + 1);                        \
    TELL_STRSTR_HOOK_##T;                                                                          \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(size_t, strspn, (const T *s, const T *set)) {                                          \
    const struct caller caller = CALLER(#strspn);                                                  \
    READS_STRING_IF_STRICT(s, NO_LIMIT);                                                           \
    READS_STRING(set);                                                                             \
    size_t result = REAL(strspn)(s, set);                                                          \
    READS(s, result + 1);                                                                          \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(size_t, strcspn, (const T *s, const T *set)) {                                         \
    const struct caller caller = CALLER(#strcspn);                                                 \
    READS_STRING_IF_STRICT(s, NO_LIMIT);                                                           \
    READS_STRING(set);                                                                             \
    size_t result = REAL(strcspn)(s, set);                                                         \
    READS(s, result + 1);                                                                          \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(T *, strpbrk, (const T *s, const T *set)) {                                            \
    const struct caller caller = CALLER(#strpbrk);                                                 \
    READS_STRING_IF_STRICT(s, NO_LIMIT);                                                           \
    READS_STRING(set);                                                                             \
    T *result = REAL(strpbrk)(s, set);                                                             \
    READS(s, (result ? (size_t)(result - s) : LENGTH(s)) + 1);                                     \
    return result;                                                                                 \
  }

COPYING(char, memcpy, mempcpy, memmove, memset)
COPYING(wchar_t, wmemcpy, wmempcpy, wmemmove, wmemset)
STRING_COPY(char, strcpy)
STRING_COPY(char, stpcpy)
STRING_COPY(wchar_t, wcscpy)
STRING_COPY(wchar_t, wcpcpy)
PADDED_COPY(char, strncpy)
PADDED_COPY(char, stpncpy)
PADDED_COPY(wchar_t, wcsncpy)
PADDED_COPY(wchar_t, wcpncpy)
APPENDING(char, strcat, strncat)
APPENDING(wchar_t, wcscat, wcsncat)
SEARCHING(char, strnlen, strchr, strrchr, strchrnul, strstr, strspn, strcspn, strpbrk)
CHECKED(size_t, wcslen, (const wchar_t *s), (s), , READS(s, result + 1))
SEARCHING(wchar_t, wcsnlen, wcschr, wcsrchr, wcschrnul, wcsstr, wcsspn, wcscspn, wcspbrk)
CHECKED(int, wmemcmp, (const wchar_t *a, const wchar_t *b, size_t n), (a, b, n), READS(a, n);
        READS(b, n), )
CHECKED(wchar_t *, wmemchr, (const wchar_t *s, int c, size_t n), (s, c, n), ,
        READS(s, result ? (size_t)(result - s) + 1 : n))

INTERCEPT(char *, memrchr, (const char *s, int c, size_t n)) {
  const struct caller caller = CALLER("memrchr");
  char *result = REAL(memrchr)(s, c, n);
  READS(result ? result : s, n - (size_t)(result ? result - s : 0));
  return result;
}

INTERCEPT(char *, memmem, (const char *s, size_t n, const char *part, size_t size)) {
  const struct caller caller = CALLER("memmem");
  READS(part, size);
  char *result = REAL(memmem)(s, n, part, size);
  READS(s, result ? (size_t)(result - s) + size : n);
  TELL_HOOK(memmem, s, n, part, size);
  return result;
}

INTERCEPT(char *, memccpy, (char *to, const char *from, int c, size_t n)) {
  const struct caller caller = CALLER("memccpy");
  char *result = REAL(memccpy)(to, from, c, n);
  MOVES(to, from, result ? (size_t)(result - to) : n);
  return result;
}

INTERCEPT(char *, strcasestr, (const char *s, const char *part)) {
  const struct caller caller = CALLER("strcasestr");
  READS_STRING(part);
  READS_STRING_IF_STRICT(s, NO_LIMIT);
  char *result = REAL(strcasestr)(s, part);
  READS(s, result ? (size_t)(result - s) + LENGTH(part) : LENGTH(s) + 1);
  TELL_HOOK(strcasestr, s, part);
  return result;
}

INTERCEPT(char *, strtok, (char *s, const char *set)) {
  const struct caller caller = CALLER("strtok");
  READS_STRING(set);
  if (s)
    READS_STRING_IF_STRICT(s, NO_LIMIT);
  char *result = REAL(strtok)(s, set);
  READS_STRING(result ? result : s);
  return result;
}

INTERCEPT(char *, strtok_r, (char *s, const char *set, char **rest)) {
  const struct caller caller = CALLER("strtok_r");
  READS_STRING(set);
  WRITES(rest, 1);
  char *result = REAL(strtok_r)(s, set, rest);
  READS_STRING(result ? result : s);
  return result;
}

INTERCEPT(char *, strsep, (char **s, const char *set)) {
  const struct caller caller = CALLER("strsep");
  READS_STRING(set);
  WRITES(s, 1);
  char *result = REAL(strsep)(s, set);
  READS_STRING(result);
  return result;
}

CHECKED(int, strcoll, (const char *a, const char *b), (a, b), READS_STRING(a); READS_STRING(b), )

INTERCEPT(size_t, strxfrm, (char *to, const char *from, size_t n)) {
  const struct caller caller = CALLER("strxfrm");
  READS_STRING(from);
  size_t result = REAL(strxfrm)(to, from, n);
  WRITES(to, min_size(result + 1, n));
  return result;
}

CHECKED(wchar_t *, wcsdup, (const wchar_t *s), (s), READS_STRING(s), )

INTERCEPT(size_t, mbstowcs, (wchar_t * to, const char *from, size_t n)) {
  const struct caller caller = CALLER("mbstowcs");
  size_t result = REAL(mbstowcs)(to, from, n);
  WRITES(to, to && result != SIZE_MAX ? min_size(result + 1, n) : 0);
  return result;
}

INTERCEPT(size_t, __mbstowcs_chk, (wchar_t * to, const char *from, size_t n, size_t room)) {
  const struct caller caller = CALLER("mbstowcs");
  CLAIMS(to, n);
  size_t result = REAL(__mbstowcs_chk)(to, from, n, room);
  WRITES(to, to && result != SIZE_MAX ? min_size(result + 1, n) : 0);
  return result;
}

INTERCEPT(size_t, wcstombs, (char *to, const wchar_t *from, size_t n)) {
  const struct caller caller = CALLER("wcstombs");
  size_t result = REAL(wcstombs)(to, from, n);
  WRITES(to, to && result != SIZE_MAX ? min_size(result + 1, n) : 0);
  return result;
}

INTERCEPT(size_t, __wcstombs_chk, (char *to, const wchar_t *from, size_t n, size_t room)) {
  const struct caller caller = CALLER("wcstombs");
  CLAIMS(to, n);
  size_t result = REAL(__wcstombs_chk)(to, from, n, room);
  WRITES(to, to && result != SIZE_MAX ? min_size(result + 1, n) : 0);
  return result;
}

size_t checked_length(const char *string, size_t limit) { return REAL(strnlen)(string, limit); }
size_t checked_wide_length(const wchar_t *string, size_t limit) {
  return REAL(wcsnlen)(string, limit);
}

/* Checks both strings up to their first difference, ignoring case if `fold` is set. It folds only
 * ASCII letters, so in another locale it may check less than libc reads, but never more. */
#define READS_COMMON(a, b, limit, fold)                                                            \
  size_t seen = 0;                                                                                 \
  for (bool goes_on = true; goes_on && seen < (limit); seen++)                                     \
    goes_on =                                                                                      \
        (a)[seen] && ((a)[seen] == (b)[seen] || ((fold) && ((a)[seen] | 32) == ((b)[seen] | 32) && \
                                                 (unsigned)((a)[seen] | 32) - 'a' < 26));          \
  READS_STRING_IF_STRICT(a, min_size(limit, NO_LIMIT));                                            \
  READS_STRING_IF_STRICT(b, min_size(limit, NO_LIMIT));                                            \
  READS(a, seen);                                                                                  \
  READS(b, seen)

INTERCEPT(int, strcasecmp, (const char *a, const char *b)) {
  const struct caller caller = CALLER("strcasecmp");
  READS_COMMON(a, b, SIZE_MAX, true);
  const int result = REAL(strcasecmp)(a, b);
  TELL_HOOK(strcasecmp, a, b);
  return result;
}

INTERCEPT(int, strncasecmp, (const char *a, const char *b, size_t n)) {
  const struct caller caller = CALLER("strncasecmp");
  READS_COMMON(a, b, n, true);
  const int result = REAL(strncasecmp)(a, b, n);
  TELL_HOOK(strncasecmp, a, b, n);
  return result;
}

INTERCEPT(int, wcscmp, (const wchar_t *a, const wchar_t *b)) {
  const struct caller caller = CALLER("wcscmp");
  READS_COMMON(a, b, SIZE_MAX, false);
  return REAL(wcscmp)(a, b);
}

INTERCEPT(int, wcsncmp, (const wchar_t *a, const wchar_t *b, size_t n)) {
  const struct caller caller = CALLER("wcsncmp");
  READS_COMMON(a, b, n, false);
  return REAL(wcsncmp)(a, b, n);
}

CHECKED(char *, index, (const char *s, int c), (s, c), ,
        READS(s, (result ? (size_t)(result - s) : LENGTH(s)) + 1))
CHECKED(char *, rindex, (const char *s, int c), (s, c), READS_STRING(s), )

/* These three return nothing. */
CHECKED(long, bzero, (char *to, size_t n), (to, n), WRITES(to, n), )
CHECKED(long, bcopy, (const char *from, char *to, size_t n), (from, to, n), MOVES(to, from, n), )
FORTIFIED(long, explicit_bzero, (char *to, size_t n), (to, n), WRITES(to, n), )

/* The pass replaces the memory intrinsics that it does not check inline with calls to these. */
void *__vptrsan_memcpy(void *to, const void *from, size_t size) {
  access_copy(to, from, size, CALLER("memcpy"));
  TAIL_CALL((void *(*)(void *, const void *, size_t))REAL(memcpy))(to, from, size);
}

void *__vptrsan_memmove(void *to, const void *from, size_t size) {
  access_move(to, from, size, CALLER("memmove"));
  TAIL_CALL((void *(*)(void *, const void *, size_t))REAL(memmove))(to, from, size);
}

void *__vptrsan_memset(void *to, int byte, size_t size) {
  access_write(to, size, NULL, CALLER("memset"));
  TAIL_CALL((void *(*)(void *, int, size_t))REAL(memset))(to, byte, size);
}
