/* objects/type_cache.h: the type-check cache, which tells the inline check that a vptr is valid for
 * the class that a site expects. abi.h declares the table.
 * Any thread may call in. Each entry is a single word, so there is no lock. */
#pragma once
#include "objects/classes.h"

ALWAYS_INLINE uint64_t *type_cache_entry(size_t column, uintptr_t vptr) {
  return &__vptrsan_checks.type_cache[column][vptr / sizeof vptr % VPTRSAN_TYPE_CACHE_ROWS];
}

ALWAYS_INLINE bool type_cache_has(uintptr_t vptr, const struct vptrsan_site *site) {
  return *type_cache_entry(site->column, vptr) == vptr + (uint64_t)site->key;
}

ALWAYS_INLINE void type_cache_insert(uintptr_t vptr, const struct vptrsan_site *site) {
  *type_cache_entry(site->column, vptr) = vptr + (uint64_t)site->key;
  /* Without a shadow, every inline check reads this byte as its flags. Calls then pass and rely on
   * the tombstone, while destructors and uses that destroy still take the slow path to the
   * registry. */
  __vptrsan_checks.flags = VPTRSAN_SHADOW_VPTR | 1;
}

static inline void type_cache_drop(uintptr_t vptr) {
  for (size_t column = 0; column < VPTRSAN_TYPE_CACHE_COLUMNS; column++)
    if (*type_cache_entry(column, vptr)) /* A write to an untouched page takes memory. */
      *type_cache_entry(column, vptr) = 0;
}
