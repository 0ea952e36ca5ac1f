/* arch/string_compare.h: compares two strings with vector instructions. It is inline, because it is
 * the whole work of the strcmp interceptor. */
#pragma once
#include "arch/cpu.h"
#include "base/bits.h"

/* Returns the index of the first difference or terminator, or `limit` if there is none before it.
 * Near the end of a page it compares bytes, so it touches no page that strncmp would leave alone.
 */
ALWAYS_INLINE size_t string_compare_common_length(const char *a, const char *b, size_t limit) {
  const size_t page = 4 * KB, width = sizeof(cpu_vector);
  for (size_t at = 0; at < limit;) {
    if ((uintptr_t)(a + at) % page > page - width || (uintptr_t)(b + at) % page > page - width) {
      if (a[at] != b[at] || !a[at])
        return at;
      at++;
      continue;
    }
    const cpu_vector left = *(const cpu_vector *)(a + at), right = *(const cpu_vector *)(b + at);
    const size_t stop = cpu_first_set_byte(((left == right) & left) == 0);
    if (stop < width)
      return min_size(at + stop, limit);
    at += width;
  }
  return limit;
}
