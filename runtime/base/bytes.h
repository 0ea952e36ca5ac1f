/* base/bytes.h: memory and string helpers that never reach the runtime's own interceptors. */
#pragma once
#include "base/compiler.h"

typedef uint16_t __attribute__((aligned(1), may_alias)) loose_u16;
typedef uint32_t __attribute__((aligned(1), may_alias)) loose_u32;
typedef uint64_t __attribute__((aligned(1), may_alias)) loose_u64;

ALWAYS_INLINE uint64_t repeated(uint8_t byte) { return byte * (UINT64_MAX / 0xff); }
ALWAYS_INLINE uintptr_t word_at(uintptr_t address) { return *(const loose_u64 *)address; }

/* Text that need not end in a zero. Print one with "%.*s" and SLICE_ARGS. */
struct slice {
  const char *data;
  size_t size;
};
#define SLICE_ARGS(slice) (int)(slice).size, (slice).data

/* A null string is empty. */
struct slice slice_of(const char *string);
bool slice_equals(struct slice a, struct slice b);
bool slice_is(struct slice s, const char *string);
/* Removes `prefix` from the front, if it is there. */
bool slice_consume(struct slice *s, const char *prefix);
bool slice_contains(struct slice s, const char *string);
/* Removes and returns all up to the first `separator`, which is dropped. */
struct slice slice_next(struct slice *s, char separator);
/* The same from the other end; with no separator it takes everything. */
struct slice slice_last(struct slice *s, char separator);
struct slice slice_trim(struct slice s);
/* False unless all of `s` is a number that fits. */
MUST_USE bool slice_to_number(struct slice s, unsigned base, uint64_t *number);
