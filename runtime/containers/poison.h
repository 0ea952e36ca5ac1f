/* containers/poison.h: moves the edges of the poison in one block of a standard container. Each
 * function takes time in proportion to the shadow that it changes. None changes another kind of
 * poison, or a granule with a flag: the mark of a destroyed element gives a better report. */
#pragma once
#include "containers/views.h"
#include "shadow/shadow.h"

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
  for (; last - shadow >= 8 && *(loose_u64 *)shadow == repeated(VPTRSAN_SHADOW_SPARE_CAPACITY);
       shadow += 8)
    *(loose_u64 *)shadow = 0;
  for (; shadow < last; shadow++)
    poison_allow(shadow, 0);
  if (end % GRANULE)
    poison_allow(last, end % GRANULE);
}

/* Moves the poison to the edges of the view's elements. */
void poison_fit(struct view view);
