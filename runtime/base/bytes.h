/* base/bytes.h: unaligned loads, and slices of text. The runtime uses these instead of libc's
 * string functions, which would call its own interceptors. They keep no state. */
#pragma once
#include "base/compiler.h"

/* These integers may have any alignment, and may alias any other type. */
typedef uint16_t __attribute__((aligned(1), may_alias)) loose_u16;
typedef uint32_t __attribute__((aligned(1), may_alias)) loose_u32;
typedef uint64_t __attribute__((aligned(1), may_alias)) loose_u64;

/* Returns a word that has `byte` in each of its eight bytes. */
ALWAYS_INLINE uint64_t repeated(uint8_t byte) { return byte * (UINT64_MAX / 0xff); }
ALWAYS_INLINE uintptr_t word_at(uintptr_t address) { return *(const loose_u64 *)address; }

/* A slice is text that need not end in a zero byte. Print one with "%.*s" and SLICE_ARGS. */
struct slice {
  const char *data;
  size_t size;
};
#define SLICE_ARGS(slice) (int)(slice).size, (slice).data

/* Returns the slice of a C string. A null pointer gives an empty slice. */
struct slice slice_of(const char *string);
bool slice_equals(struct slice a, struct slice b);
bool slice_is(struct slice s, const char *string);
/* If `*s` starts with `prefix`, removes it and returns true. */
bool slice_consume(struct slice *s, const char *prefix);
bool slice_contains(struct slice s, const char *string);
/* Removes the text up to the first `separator` from `*s`, and returns it without the separator. If
 * there is no separator, it takes all the text. */
struct slice slice_next(struct slice *s, char separator);
/* Removes the text after the last `separator` from `*s`, and returns it without the separator. If
 * there is no separator, it takes all the text. */
struct slice slice_last(struct slice *s, char separator);
struct slice slice_trim(struct slice s);
/* Parses `s` as a number. Returns false unless all of it is digits and the value fits. */
MUST_USE bool slice_to_number(struct slice s, unsigned base, uint64_t *number);
