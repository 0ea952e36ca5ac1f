/* entry/linux/libc/bounded_string.c: range checks for strlcpy and its relatives, which came with
 * glibc 2.38.
 *
 * They are exported under that symbol version alone. The loader then binds the calls of a program
 * that was linked against a new glibc, but the linker does not see them. With an old glibc, a
 * configure script must go on finding that they are missing. */
#include "entry/linux/libc/checked.h"

#define SINCE_2_38(name) __asm__(".symver " #name ", " #name "@GLIBC_2.38, remove");

#define COPIES_UP_TO_N                                                                             \
  READS_STRING(from);                                                                              \
  WRITES(to, min_size(LENGTH(from) + 1, n))
#define APPENDS_UP_TO_N                                                                            \
  const size_t used = LENGTH_UP_TO(to, n);                                                         \
  READS(to, min_size(used + 1, n));                                                                \
  READS_STRING(from);                                                                              \
  WRITES(to + used, min_size(LENGTH(from) + 1, n - used))

#define BOUNDED(T, name, checks)                                                                   \
  FORTIFIED(size_t, name, (T * to, const T *from, size_t n), (to, from, n), checks, )              \
  SINCE_2_38(name)                                                                                 \
  SINCE_2_38(__##name##_chk)

BOUNDED(char, strlcpy, COPIES_UP_TO_N)
BOUNDED(char, strlcat, APPENDS_UP_TO_N)
BOUNDED(wchar_t, wcslcpy, COPIES_UP_TO_N)
BOUNDED(wchar_t, wcslcat, APPENDS_UP_TO_N)
