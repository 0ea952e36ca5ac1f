/* arch/string_compare.h: compares two strings with vector instructions. It is inline, because it is
 * the whole work of the strcmp interceptor. */
#pragma once
#include "base/bits.h"
#include <emmintrin.h>

/* Returns the index of the first difference or terminator, or `limit` if there is none before it.
 * Near the end of a page it compares bytes, so it touches no page that strncmp would leave alone.
 */
ALWAYS_INLINE size_t string_compare_common_length(const char *a, const char *b, size_t limit) {
  const size_t page = 4 * KB, width = sizeof(__m128i);
  for (size_t at = 0; at < limit;) {
    if ((uintptr_t)(a + at) % page > page - width || (uintptr_t)(b + at) % page > page - width) {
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
    at += width;
  }
  return limit;
}
