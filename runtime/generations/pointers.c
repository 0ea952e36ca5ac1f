/* generations/pointers.c: keeps the generations of the pointers that lie in memory. */
#include "generations/pointers.h"

word_table pointers_table;

static const uint8_t *next_flag(const uint8_t *shadow, const uint8_t *end) {
  return shadow < end ? shadow_scan(shadow, (size_t)(end - shadow), VPTRSAN_SHADOW_GENERATION)
                      : NULL;
}

void pointers_drop_generations(uintptr_t begin, size_t size) {
  if (!size || size >= TB || begin >= ADDRESS_LIMIT - size)
    return;
  const uint8_t *const end = shadow_of(begin + size - 1) + 1;
  /* Several threads may be reading the same pointer, and each of them comes here. */
  for (const uint8_t *flag = shadow_of(begin); (flag = next_flag(flag, end)); flag++)
    if (!(*flag & VPTRSAN_SHADOW_POISON))
      __atomic_fetch_and((uint8_t *)flag, (uint8_t)~VPTRSAN_SHADOW_GENERATION, __ATOMIC_RELAXED);
}

void pointers_copy_generations(uintptr_t to, uintptr_t from, size_t size) {
  if (size < GRANULE || (to | from) % GRANULE ||
      !next_flag(shadow_of(from), shadow_of(from + size)))
    return pointers_drop_generations(to, size);
  const size_t count = size / GRANULE;
  for (size_t i = 0; i < count; i++) {
    const size_t offset = (to < from ? i : count - 1 - i) * GRANULE;
    const vptrsan_generation generation = pointers_generation(from + offset);
    pointers_set_generation(
        to + offset, generation ? word_table_make(pointers_table, to + offset) : NULL, generation);
  }
  pointers_drop_generations(to + count * GRANULE, size % GRANULE);
}
