/* objects/word_table.h: a sparse table with one word for each 8 bytes of the address space. It
 * needs no fixed address, so it works beside another sanitizer.
 * All zeroes is an empty table. Any thread may call in, and the caller decides who owns each
 * word. */
#pragma once
#include "os/pages.h"

#define REGION_BYTES (4 * GB)
enum { REGIONS = 1 << (CPU_ADDRESS_BITS - 32) };

typedef uint64_t *word_table[REGIONS];

ALWAYS_INLINE void *word_table_in_region(uint64_t *region, uintptr_t address, size_t unit) {
  void *const place = (char *)region + round_down(address % REGION_BYTES, unit);
  __builtin_assume(place);
  return place;
}

/* Returns the part of a word that stands for the `unit` bytes around `address`, or null if no word
 * of its region has ever been written. */
ALWAYS_INLINE void *word_table_find_part(word_table table, uintptr_t address, size_t unit) {
  uint64_t *region = table[address / REGION_BYTES % REGIONS];
  return likely(region) ? word_table_in_region(region, address, unit) : NULL;
}

ALWAYS_INLINE uint64_t *word_table_find(word_table table, uintptr_t address) {
  return word_table_find_part(table, address, sizeof(uint64_t));
}

static inline uint64_t word_table_get(word_table table, uintptr_t address) {
  const uint64_t *word = word_table_find(table, address);
  return word ? *word : 0;
}

ALWAYS_INLINE void *word_table_make_part(word_table table, uintptr_t address, size_t unit) {
  uint64_t **slot = &table[address / REGION_BYTES % REGIONS];
  uint64_t *region = *slot;
  if (unlikely(!region))
    region = pages_reserve_once((void **)slot, REGION_BYTES, "the registry of objects");
  return word_table_in_region(region, address, unit);
}

ALWAYS_INLINE uint64_t *word_table_make(word_table table, uintptr_t address) {
  return word_table_make_part(table, address, sizeof(uint64_t));
}

static inline void word_table_clear(word_table table, uintptr_t address, size_t size) {
  for (const uintptr_t end = address + size; address < end;) {
    const size_t part = min_size(end - address, REGION_BYTES - address % REGION_BYTES);
    const uint64_t *first = word_table_find(table, address);
    if (first)
      pages_clear((uintptr_t)first, round_down(part, sizeof *first));
    address += part;
  }
}
