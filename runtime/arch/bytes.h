/* arch/bytes.h: copies, fills and scans memory with wide instructions. The runtime uses these
 * instead of memcpy and memset, which would call its own interceptors. */
#pragma once
#include "arch/cpu.h"
#include "base/bytes.h"

/* A vector of 16 bytes that may have any alignment. */
typedef uint64_t __attribute__((vector_size(16), aligned(1), may_alias)) loose_u128;

ALWAYS_INLINE void bytes_copy(void *to, const void *from, size_t size) { cpu_copy(to, from, size); }

ALWAYS_INLINE void bytes_fill(void *to, uint8_t byte, size_t size) {
  uint8_t *at = to;
  const loose_u128 pattern = {repeated(byte), repeated(byte)};
  if (size > 1024) {
    cpu_fill(at, byte, size);
  } else if (size > 64) {
    loose_u128 *last = (loose_u128 *)(at + size) - 4;
#pragma clang loop unroll(disable)
    for (loose_u128 *line = to; line < last; line += 4)
      line[0] = line[1] = line[2] = line[3] = pattern;
    last[0] = last[1] = last[2] = last[3] = pattern;
  } else if (size >= 16) {
    const size_t inner = size / 32 ? 16 : 0;
    *(loose_u128 *)at = *(loose_u128 *)(at + inner) = pattern;
    *(loose_u128 *)(at + size - 16 - inner) = *(loose_u128 *)(at + size - 16) = pattern;
  } else if (size >= 8) {
    *(loose_u64 *)at = *(loose_u64 *)(at + size - 8) = repeated(byte);
  } else if (size >= 4) {
    *(loose_u32 *)at = *(loose_u32 *)(at + size - 4) = (uint32_t)repeated(byte);
  } else if (size) {
    at[0] = at[size / 2] = at[size - 1] = byte;
  }
}

ALWAYS_INLINE loose_u128 bytes_fold_line(const uint8_t *line) {
  const loose_u128 *parts = (const loose_u128 *)line;
  return parts[0] | parts[1] | parts[2] | parts[3];
}

/* Returns whether any byte has a bit of `mask`. `size` is at least 64, and every byte is read. */
ALWAYS_INLINE bool bytes_have_any(const uint8_t *at, size_t size, uint8_t mask) {
  const uint8_t *last = at + size - 64;
  loose_u128 any = bytes_fold_line(last);
#pragma clang loop unroll(disable)
  for (; at < last; at += 64)
    any |= bytes_fold_line(at);
  return (any[0] | any[1]) & repeated(mask);
}
