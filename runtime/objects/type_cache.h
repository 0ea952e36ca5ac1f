/* objects/type_cache.h: what the inline check has been taught about vptrs; abi.h has the table.
 * An entry is one word that stands alone, so there is no lock. */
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
  /* With no shadow, calls rely on the tombstone, and only destructors consult the registry. */
  __vptrsan_checks.flags = VPTRSAN_SHADOW_FLAGS;
}

static inline void type_cache_drop(uintptr_t vptr) {
  for (size_t column = 0; column < VPTRSAN_TYPE_CACHE_COLUMNS; column++)
    if (*type_cache_entry(column, vptr)) /* A write would take a page. */
      *type_cache_entry(column, vptr) = 0;
}
