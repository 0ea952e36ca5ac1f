/* objects/fits.h: what the inline check has been taught about vptrs; abi.h has the table.
 * An entry is one word that stands alone, so there is no lock. */
#pragma once
#include "objects/classes.h"

ALWAYS_INLINE uint64_t *fits_entry(size_t column, uintptr_t vptr) {
  return &__vptrsan_checks.fits[column][vptr / sizeof vptr % VPTRSAN_FIT_ROWS];
}

ALWAYS_INLINE bool fits_knows(uintptr_t vptr, const struct vptrsan_site *site) {
  return *fits_entry(site->column, vptr) == vptr + (uint64_t)site->key;
}

ALWAYS_INLINE void fits_learn(uintptr_t vptr, const struct vptrsan_site *site) {
  *fits_entry(site->column, vptr) = vptr + (uint64_t)site->key;
  /* With no shadow, calls rely on the tombstone, and only destructors consult the registry. */
  __vptrsan_checks.flags = VPTRSAN_SHADOW_FLAGS;
}

static inline void fits_forget(uintptr_t vptr) {
  for (size_t column = 0; column < VPTRSAN_FIT_COLUMNS; column++)
    if (*fits_entry(column, vptr)) /* A write would take a page. */
      *fits_entry(column, vptr) = 0;
}
