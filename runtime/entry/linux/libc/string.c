/* entry/linux/libc/string.c: range checks for <string.h> and <wchar.h>, and the memory intrinsics.
 */
#include "entry/linux/libc/checked.h"
#include <emmintrin.h>

/* Copying and filling, in narrow and wide forms. */
#define COPYING(T, memcpy, mempcpy, memmove, memset)                                               \
  FORTIFIED(T *, memcpy, (T * to, const T *from, size_t n), (to, from, n), COPIES(to, from, n), )  \
  FORTIFIED(T *, mempcpy, (T * to, const T *from, size_t n), (to, from, n), COPIES(to, from, n), ) \
  FORTIFIED(T *, memmove, (T * to, const T *from, size_t n), (to, from, n), MOVES(to, from, n), )  \
  FORTIFIED(T *, memset, (T * to, int value, size_t n), (to, value, n), WRITES(to, n), )

/* No compiler makes this call of its own, so a string has no reason to be its own source. */
#define COPIES_STRING(to, from, count)                                                             \
  const size_t copied = count;                                                                     \
  COPIES(to, from, copied);                                                                        \
  if ((to) == (from) && copied)                                                                    \
  access_report_overlap(to, from, copied * sizeof *(to), caller)
#define STRING_COPY(T, name)                                                                       \
  FORTIFIED(T *, name, (T * to, const T *from), (to, from),                                        \
            COPIES_STRING(to, from, LENGTH(from) + 1), )
#define PADDED_COPY(T, name)                                                                       \
  FORTIFIED(T *, name, (T * to, const T *from, size_t n), (to, from, n),                           \
            COPIES_STRING(to, from, min_size(LENGTH_UP_TO(from, n) + 1, n));                       \
            WRITES(to, n), )
#define APPENDING(T, strcat, strncat)                                                              \
  FORTIFIED(T *, strcat, (T * to, const T *from), (to, from), READS_STRING(to);                    \
            COPIES(to + LENGTH(to), from, LENGTH(from) + 1), )                                     \
  FORTIFIED(T *, strncat, (T * to, const T *from, size_t n), (to, from, n), READS_STRING(to);      \
            READS_STRING_UP_TO(from, n); WRITES(to + LENGTH(to), LENGTH_UP_TO(from, n) + 1);       \
            if (n && from <= to + LENGTH(to) && to + LENGTH(to) < from + n &&                      \
                from + LENGTH_UP_TO(from, n) >= to + LENGTH(to))                                   \
                access_report_overlap(to + LENGTH(to), from,                                       \
                                      (LENGTH_UP_TO(from, n) + 1) * sizeof *to, caller), )

/* A search reads only as far as what it finds. */
#define SEARCHING(T, strlen, strnlen, strchr, strrchr, strchrnul, strstr, strspn, strcspn,         \
                  strpbrk)                                                                         \
  CHECKED(size_t, strlen, (const T *s), (s), , READS(s, result + 1))                               \
  CHECKED(size_t, strnlen, (const T *s, size_t n), (s, n), , READS(s, min_size(result + 1, n)))    \
  CHECKED(T *, strchr, (const T *s, int c), (s, c), ,                                              \
          READS(s, (result ? (size_t)(result - s) : LENGTH(s)) + 1))                               \
  CHECKED(T *, strrchr, (const T *s, int c), (s, c), READS_STRING(s), )                            \
  CHECKED(T *, strchrnul, (const T *s, int c), (s, c), , READS(s, (size_t)(result - s) + 1))       \
  CHECKED(T *, strstr, (const T *s, const T *part), (s, part), READS_STRING(part),                 \
          READS(s, result ? (size_t)(result - s) + LENGTH(part) : LENGTH(s) + 1))                  \
  CHECKED(size_t, strspn, (const T *s, const T *set), (s, set), READS_STRING(set),                 \
          READS(s, result + 1))                                                                    \
  CHECKED(size_t, strcspn, (const T *s, const T *set), (s, set), READS_STRING(set),                \
          READS(s, result + 1))                                                                    \
  CHECKED(T *, strpbrk, (const T *s, const T *set), (s, set), READS_STRING(set),                   \
          READS(s, (result ? (size_t)(result - s) : LENGTH(s)) + 1))

#define COMPARING(T, name)                                                                         \
  CHECKED(int, name, (const T *a, const T *b, size_t n), (a, b, n), READS(a, n); READS(b, n), )
#define FINDING(T, name)                                                                           \
  CHECKED(T *, name, (const T *s, int c, size_t n), (s, c, n), ,                                   \
          READS(s, result ? (size_t)(result - s) + 1 : n))

// clang-format off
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
SEARCHING(char, strlen, strnlen, strchr, strrchr, strchrnul, strstr, strspn, strcspn, strpbrk)
SEARCHING(wchar_t, wcslen, wcsnlen, wcschr, wcsrchr, wcschrnul, wcsstr, wcsspn, wcscspn, wcspbrk)
COMPARING(char, memcmp)
COMPARING(char, bcmp)
COMPARING(wchar_t, wmemcmp)
FINDING(char, memchr)
FINDING(wchar_t, wmemchr)
CHECKED(char *, memrchr, (const char *s, int c, size_t n), (s, c, n), , READS(result ? result : s, n - (size_t)(result ? result - s : 0)))
CHECKED(char *, memmem, (const char *s, size_t n, const char *part, size_t size), (s, n, part, size), READS(part, size), READS(s, result ? (size_t)(result - s) + size : n))
CHECKED(char *, memccpy, (char *to, const char *from, int c, size_t n), (to, from, c, n), , MOVES(to, from, result ? (size_t)(result - to) : n))
CHECKED(char *, strcasestr, (const char *s, const char *part), (s, part), READS_STRING(part), READS(s, result ? (size_t)(result - s) + LENGTH(part) : LENGTH(s) + 1))
CHECKED(char *, strtok, (char *s, const char *set), (s, set), READS_STRING(set), READS_STRING(result ? result : s))
CHECKED(char *, strtok_r, (char *s, const char *set, char **rest), (s, set, rest), READS_STRING(set); WRITES(rest, 1), READS_STRING(result ? result : s))
CHECKED(char *, strsep, (char **s, const char *set), (s, set), READS_STRING(set); WRITES(s, 1), READS_STRING(result))
CHECKED(int, strcoll, (const char *a, const char *b), (a, b), READS_STRING(a); READS_STRING(b), )
CHECKED(size_t, strxfrm, (char *to, const char *from, size_t n), (to, from, n), READS_STRING(from), WRITES(to, min_size(result + 1, n)))
CHECKED(wchar_t *, wcsdup, (const wchar_t *s), (s), READS_STRING(s), )
FILLING(size_t, mbstowcs, (wchar_t *to, const char *from, size_t n), (to, from, n), , WRITES(to, to && result != SIZE_MAX ? min_size(result + 1, n) : 0))
FILLING(size_t, wcstombs, (char *to, const wchar_t *from, size_t n), (to, from, n), , WRITES(to, to && result != SIZE_MAX ? min_size(result + 1, n) : 0))
// clang-format on

size_t checked_length(const char *string, size_t limit) { return REAL(strnlen)(string, limit); }
size_t checked_wide_length(const wchar_t *string, size_t limit) {
  return REAL(wcsnlen)(string, limit);
}

/* The index of the first difference or terminator, or `limit`. A vector load never crosses into a
 * page that libc would leave alone. */
ALWAYS_INLINE size_t common_length(const char *a, const char *b, size_t limit) {
  for (size_t at = 0; at < limit;) {
    if ((uintptr_t)(a + at) % PAGE_BYTES > PAGE_BYTES - 16 ||
        (uintptr_t)(b + at) % PAGE_BYTES > PAGE_BYTES - 16) {
      if (a[at] != b[at] || !a[at])
        return at;
      at++;
      continue;
    }
    const __m128i left = _mm_loadu_si128((const __m128i_u *)(a + at)),
                  right = _mm_loadu_si128((const __m128i_u *)(b + at));
    const int stops = _mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_and_si128(_mm_cmpeq_epi8(left, right), left), _mm_setzero_si128()));
    if (stops)
      return min_size(at + (size_t)__builtin_ctz((unsigned)stops), limit);
    at += 16;
  }
  return limit;
}

/* The check has to find where the strings part, and that gives the answer too. */
ALWAYS_INLINE int compare(const char *a, const char *b, size_t limit, struct caller caller) {
  const size_t same = common_length(a, b, limit), seen = same + (same < limit);
  READS(a, seen);
  READS(b, seen);
  return same < limit ? (unsigned char)a[same] - (unsigned char)b[same] : 0;
}

REPLACE(int, strcmp, (const char *a, const char *b)) {
  return compare(a, b, SIZE_MAX, (struct caller){THIS_FRAME(), "strcmp"});
}
REPLACE(int, strncmp, (const char *a, const char *b, size_t n)) {
  return compare(a, b, n, (struct caller){THIS_FRAME(), "strncmp"});
}

/* Outside ASCII the locale decides what is equal, so this may stop short, but never long. */
#define READS_COMMON(a, b, limit, fold)                                                            \
  size_t seen = 0;                                                                                 \
  for (bool goes_on = true; goes_on && seen < (limit); seen++)                                     \
    goes_on =                                                                                      \
        (a)[seen] && ((a)[seen] == (b)[seen] || ((fold) && ((a)[seen] | 32) == ((b)[seen] | 32) && \
                                                 (unsigned)((a)[seen] | 32) - 'a' < 26));          \
  READS(a, seen);                                                                                  \
  READS(b, seen)

// clang-format off
CHECKED(int, strcasecmp, (const char *a, const char *b), (a, b), READS_COMMON(a, b, SIZE_MAX, true), )
CHECKED(int, strncasecmp, (const char *a, const char *b, size_t n), (a, b, n), READS_COMMON(a, b, n, true), )
CHECKED(int, wcscmp, (const wchar_t *a, const wchar_t *b), (a, b), READS_COMMON(a, b, SIZE_MAX, false), )
CHECKED(int, wcsncmp, (const wchar_t *a, const wchar_t *b, size_t n), (a, b, n), READS_COMMON(a, b, n, false), )
/* These return nothing, and the table ignores what their result register holds. */
CHECKED(long, bzero, (char *to, size_t n), (to, n), WRITES(to, n), )
CHECKED(long, bcopy, (const char *from, char *to, size_t n), (from, to, n), MOVES(to, from, n), )
FORTIFIED(long, explicit_bzero, (char *to, size_t n), (to, n), WRITES(to, n), )
// clang-format on

void *__vptrsan_memcpy(void *to, const void *from, size_t size) {
  access_copy(to, from, size, (struct caller){THIS_FRAME(), "memcpy"});
  TAIL_CALL((void *(*)(void *, const void *, size_t))REAL(memcpy))(to, from, size);
}

void *__vptrsan_memmove(void *to, const void *from, size_t size) {
  access_move(to, from, size, (struct caller){THIS_FRAME(), "memmove"});
  TAIL_CALL((void *(*)(void *, const void *, size_t))REAL(memmove))(to, from, size);
}

void *__vptrsan_memset(void *to, int byte, size_t size) {
  access_write(to, size, NULL, (struct caller){THIS_FRAME(), "memset"});
  TAIL_CALL((void *(*)(void *, int, size_t))REAL(memset))(to, byte, size);
}
