/* objects/type_cache.h: the type-check cache, which tells the inline check that a vptr is valid for
 * the class that a site expects. abi.h declares the table.
 * Any thread may call in. Each entry is a single word, so there is no lock. */
#pragma once
#include "objects/classes.h"

ALWAYS_INLINE uint64_t *type_cache_entry(size_t column, uintptr_t vptr) {
  return &__vptrsan_checks.type_cache[column][vptr / sizeof vptr % VPTRSAN_TYPE_CACHE_ROWS];
}

/* Several classes may want one entry, as two that lie 13 levels apart in a hierarchy do. The
 * earlier ones move to one of these columns, which only the slow path reads. */
enum { TYPE_CACHE_SPARES = 4, TYPE_CACHE_SPARE_ROWS = 1 << 16 };
extern __attribute__((
    visibility("hidden"))) uint64_t type_cache_spares[TYPE_CACHE_SPARE_ROWS][TYPE_CACHE_SPARES];

ALWAYS_INLINE uint64_t *type_cache_spares_of(uintptr_t vptr) {
  return type_cache_spares[vptr / sizeof vptr % TYPE_CACHE_SPARE_ROWS];
}

/* A spare does not say which column it stands for, so it serves no question about the exact class.
 */
ALWAYS_INLINE bool type_cache_may_use_spares(const struct vptrsan_site *site) {
  return site->use != VPTRSAN_USE_DELETE_EXACT;
}

ALWAYS_INLINE bool type_cache_has(uintptr_t vptr, const struct vptrsan_site *site) {
  const uint64_t wanted = vptr + (uint64_t)site->key;
  if (likely(*type_cache_entry(site->column, vptr) == wanted))
    return true;
  for (size_t i = 0; i < TYPE_CACHE_SPARES && type_cache_may_use_spares(site); i++)
    if (type_cache_spares_of(vptr)[i] == wanted)
      return true;
  return false;
}

static inline void type_cache_insert(uintptr_t vptr, const struct vptrsan_site *site) {
  if (type_cache_has(vptr, site))
    return;
  uint64_t *const entry = type_cache_entry(site->column, vptr), *spare = type_cache_spares_of(vptr);
  for (size_t i = 1; i < TYPE_CACHE_SPARES && *spare; i++)
    spare++;
  if (*entry)
    *spare = *entry;
  *entry = vptr + (uint64_t)site->key;
}

static inline void type_cache_drop(uintptr_t vptr) {
  for (size_t column = 0; column < VPTRSAN_TYPE_CACHE_COLUMNS; column++)
    if (*type_cache_entry(column, vptr)) /* A write to an untouched page takes memory. */
      *type_cache_entry(column, vptr) = 0;
  for (size_t i = 0; i < TYPE_CACHE_SPARES; i++)
    if (type_cache_spares_of(vptr)[i])
      type_cache_spares_of(vptr)[i] = 0;
}
