/* base/bits.h: arithmetic on sizes and addresses. */
#pragma once
#include "base/compiler.h"

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)
#define TB ((size_t)1 << 40)
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15u

/* In both functions, `unit` is a power of two. */
ALWAYS_INLINE uintptr_t round_down(uintptr_t n, size_t unit) { return n & ~(unit - 1); }
ALWAYS_INLINE uintptr_t round_up(uintptr_t n, size_t unit) {
  return round_down(n + unit - 1, unit);
}
ALWAYS_INLINE bool is_power_of_two(size_t n) { return n && !(n & (n - 1)); }
ALWAYS_INLINE unsigned log2_floor(size_t n) { return 63 - (unsigned)__builtin_clzl(n); }
ALWAYS_INLINE unsigned log2_ceil(size_t n) { return n < 2 ? 0 : log2_floor(n - 1) + 1; }
ALWAYS_INLINE size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
ALWAYS_INLINE size_t max_size(size_t a, size_t b) { return a > b ? a : b; }
ALWAYS_INLINE bool is_within(uintptr_t address, uintptr_t begin, size_t size) {
  return address - begin < size;
}
