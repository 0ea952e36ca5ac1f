/* generations/pointers.h: keeps the generations of the pointers that lie in memory.
 *
 * A side table has a word for each granule, which counts only while the granule's shadow has
 * VPTRSAN_SHADOW_GENERATION. So whatever rewrites the shadow also removes the generation. A word
 * belongs to whoever owns the pointer. Nothing here calls libc, and the shadow must be mapped. */
#pragma once
#include "objects/word_table.h"
#include "shadow/shadow.h"

extern word_table pointers_table CORE_API(pointers_table);

ALWAYS_INLINE bool pointers_has_generation(uintptr_t location) {
  return (*shadow_of(location) & (VPTRSAN_SHADOW_POISON | VPTRSAN_SHADOW_GENERATION)) ==
         VPTRSAN_SHADOW_GENERATION;
}

ALWAYS_INLINE vptrsan_generation pointers_generation(uintptr_t location) {
  return location % GRANULE == 0 && pointers_has_generation(location)
             ? word_table_get(pointers_table, location)
             : 0;
}

/* `word` is the table's word for `location`. It is not used if the generation is 0. */
ALWAYS_INLINE void pointers_set_generation(uintptr_t location, uint64_t *word,
                                           vptrsan_generation generation) {
  uint8_t *shadow = shadow_of(location);
  if (generation && location % GRANULE == 0 && !(*shadow & SHADOW_FORBIDS)) {
    *word = generation;
    *shadow |= VPTRSAN_SHADOW_GENERATION;
  } else if (pointers_has_generation(location)) {
    *shadow &= (uint8_t)~VPTRSAN_SHADOW_GENERATION;
  }
}

/* Removes the generation of each pointer that the range touches. The range may be absurd. */
void pointers_drop_generations(uintptr_t begin, size_t size) CORE_API(pointers_drop_generations);
/* Does for the generations what memmove does for the bytes. */
void pointers_copy_generations(uintptr_t to, uintptr_t from, size_t size)
    CORE_API(pointers_copy_generations);
