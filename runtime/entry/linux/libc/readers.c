/* entry/linux/libc/readers.c: range checks for the functions of <string.h> that only read, and that
 * programs call all the time. */
#include "arch/string_compare.h"
#include "entry/linux/libc/checked.h"
#include "entry/linux/libc/compare_hooks.h"

/* Begins the definition of such a function. In objects mode it has nothing to check, and jumps
 * straight to libc's. */
#define READER(type, name, parameters, arguments)                                                  \
  DECLARE_REAL(type, name, parameters);                                                            \
  static NOINLINE type check_##name parameters;                                                    \
  REPLACE(type, name, parameters) {                                                                \
    if (access_skips_reads && !compare_hooks_are_on && real_##name.address)                        \
      TAIL_CALL((type_of_##name *)real_##name.address) arguments;                                  \
    TAIL_CALL check_##name arguments;                                                              \
  }                                                                                                \
  static NOINLINE type check_##name parameters

READER(size_t, strlen, (const char *s), (s)) {
  const struct caller caller = CALLER("strlen");
  const size_t result = REAL(strlen)(s);
  READS(s, result + 1);
  return result;
}

READER(char *, memchr, (const char *s, int c, size_t n), (s, c, n)) {
  const struct caller caller = CALLER("memchr");
  char *result = REAL(memchr)(s, c, n);
  READS(s, result ? (size_t)(result - s) + 1 : n);
  return result;
}

#define MEMORY_COMPARISON(name)                                                                    \
  READER(int, name, (const char *a, const char *b, size_t n), (a, b, n)) {                         \
    const struct caller caller = CALLER(#name);                                                    \
    READS(a, n);                                                                                   \
    READS(b, n);                                                                                   \
    if (likely(!compare_hooks_are_on))                                                             \
      TAIL_CALL REAL(name)(a, b, n);                                                               \
    const int result = REAL(name)(a, b, n);                                                        \
    TELL_HOOK(memcmp, a, b, n);                                                                    \
    return result;                                                                                 \
  }

MEMORY_COMPARISON(memcmp)
MEMORY_COMPARISON(bcmp)

/* The check must find where the strings differ. That gives the result too, so libc is not called.
 */
ALWAYS_INLINE int compare(const char *a, const char *b, size_t limit, struct caller caller) {
  const size_t same = string_compare_common_length(a, b, limit), seen = same + (same < limit);
  READS(a, seen);
  READS(b, seen);
  READS_STRING_IF_STRICT(a, min_size(limit, NO_LIMIT));
  READS_STRING_IF_STRICT(b, min_size(limit, NO_LIMIT));
  return same < limit ? (unsigned char)a[same] - (unsigned char)b[same] : 0;
}

READER(int, strcmp, (const char *a, const char *b), (a, b)) {
  const struct caller caller = CALLER("strcmp");
  const int result = compare(a, b, SIZE_MAX, caller);
  TELL_HOOK(strcmp, a, b);
  return result;
}

READER(int, strncmp, (const char *a, const char *b, size_t n), (a, b, n)) {
  const struct caller caller = CALLER("strncmp");
  const int result = compare(a, b, n, caller);
  TELL_HOOK(strncmp, a, b, n);
  return result;
}
