/* containers/poison.h: moves the edges of the poison in one block of a standard container. Each
 * function takes time in proportion to the shadow that it changes. None changes another kind of
 * poison, or a granule with a flag: the mark of a destroyed element gives a better report. */
#pragma once
#include "containers/views.h"
#include "heap/cache.h"

/* Returns whether the shadow byte forbids any of its granule as spare capacity. */
ALWAYS_INLINE bool poison_is_spare(uint8_t byte) {
  return shadow_code(byte) == VPTRSAN_SHADOW_SPARE_CAPACITY ||
         (uint8_t)(shadow_code(byte) - 1) < GRANULE - 1;
}

/* Makes the first `count` bytes of a granule addressable, or all of them if `count` is 0. */
ALWAYS_INLINE void poison_allow(uint8_t *shadow, size_t count) {
  const uint8_t byte = *shadow;
  if (byte & VPTRSAN_SHADOW_POISON)
    *shadow = poison_is_spare(byte) ? (uint8_t)count : byte;
  else if (byte % GRANULE && (!count || count > byte % GRANULE))
    *shadow = (uint8_t)((byte & -GRANULE) | count);
}

/* Lifts the poison from a range of a block. */
ALWAYS_INLINE void poison_lift(uintptr_t begin, uintptr_t end) {
  uint8_t *shadow = shadow_of(begin), *const last = shadow_of(end);
  for (; last - shadow >= 8; shadow += 8)
    if (*(loose_u64 *)shadow == repeated(VPTRSAN_SHADOW_SPARE_CAPACITY))
      *(loose_u64 *)shadow = 0;
    else if (*(loose_u64 *)shadow & repeated(SHADOW_FORBIDS))
      break;
  for (; shadow < last; shadow++)
    poison_allow(shadow, 0);
  if (end % GRANULE)
    poison_allow(last, end % GRANULE);
}

/* Moves the poison to the edges of the view's elements. */
void poison_fit(struct view view);
/* Does the same for elements that lie from `begin` to `end`, at the start of a block that ends at
 * `limit`. */
void poison_fit_end(uintptr_t begin, uintptr_t end, uintptr_t limit);

/* Does the same, without a loop, for a block of at most MAX_TINY_SIZE bytes whose first `used`
 * bytes hold elements. Returns false, having done nothing, if the block has a flag or other poison.
 */
ALWAYS_INLINE bool poison_fit_tiny(uintptr_t block, size_t size, size_t used) {
  /* A slot is at least as long as the memory that one of these loads describes. */
  uint8_t *const shadow = shadow_of(block);
  const bool is_short = size <= MAX_TINY_SIZE / 2;
  const uint64_t old = is_short ? *(loose_u32 *)shadow : *(loose_u64 *)shadow;
  const uint64_t own = UINT64_MAX >> (64 - round_up(size, GRANULE));
  const uint64_t spare = (old & own & repeated(VPTRSAN_SHADOW_POISON)) / VPTRSAN_SHADOW_POISON *
                         VPTRSAN_SHADOW_SPARE_CAPACITY;
  if ((old & own & (repeated((uint8_t)-GRANULE) | spare)) != spare)
    return false;
  /* The table has the poison of a freed block after the used bytes. */
  const uint64_t fitted = cache_tiny_shadows[used];
  const uint64_t changed = (fitted & own & repeated(VPTRSAN_SHADOW_POISON)) /
                           VPTRSAN_SHADOW_POISON * VPTRSAN_SHADOW_SPARE_CAPACITY;
  const uint64_t codes = (old & ~own) | (fitted & own) | changed;
  if (is_short)
    *(loose_u32 *)shadow = (uint32_t)codes;
  else
    *(loose_u64 *)shadow = codes;
  return true;
}
