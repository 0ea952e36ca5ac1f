/* members/placements.h: remembers where a new-expression built each object that has no vptr, and
 * whether its destructor is running. An entry belongs to the thread that owns the object, so there
 * is no lock. An object is known by its address and its size, since its first member shares its
 * address. */
#pragma once
#include "objects/word_table.h"
#include "trace/depot.h"

/* From its lowest bit, an entry of 32 bits holds the trace, whether the object has been destroyed,
 * how many destructors are running at the address, and a hash of the address and the size. */
enum {
  PLACEMENT_IS_RETIRED = 1 << TRACE_ID_BITS,
  PLACEMENT_ONE_DESTRUCTOR = PLACEMENT_IS_RETIRED << 1
};
enum {
  PLACEMENT_DESTRUCTORS = 7 * PLACEMENT_ONE_DESTRUCTOR,
  PLACEMENT_KEY_BITS = 6,
  PLACEMENT_KEY_SHIFT = 32 - PLACEMENT_KEY_BITS
};
/* An object of at least this many bytes has an entry in a table with one for each such span. The
 * table for smaller objects has one for each 4 bytes. */
enum { PLACEMENT_SPAN = 16 };
extern __attribute__((visibility("hidden"))) word_table placements_small, placements_large;

ALWAYS_INLINE uint32_t *placements_entry(uintptr_t object, size_t size) {
  const uintptr_t at =
      size < PLACEMENT_SPAN ? object : object / (PLACEMENT_SPAN / sizeof(uint32_t));
  return word_table_make_part(size < PLACEMENT_SPAN ? placements_small : placements_large, at,
                              sizeof(uint32_t));
}

ALWAYS_INLINE uint32_t placements_key(uintptr_t object, size_t size) {
  return (uint32_t)((size * PLACEMENT_SPAN + object % PLACEMENT_SPAN) * HASH_MULTIPLIER >>
                    (64 - PLACEMENT_KEY_BITS));
}

ALWAYS_INLINE void placements_add(uintptr_t object, size_t size, trace_id trace) {
  *placements_entry(object, size) = placements_key(object, size) << PLACEMENT_KEY_SHIFT | trace;
}

ALWAYS_INLINE void placements_begin_destruction(uintptr_t object, size_t size) {
  uint32_t *entry = placements_entry(object, size);
  if (~*entry & PLACEMENT_DESTRUCTORS)
    *entry += PLACEMENT_ONE_DESTRUCTOR;
}

/* Returns false if a new-expression has used the storage since placements_begin_destruction. */
ALWAYS_INLINE bool placements_end_destruction(uintptr_t object, size_t size) {
  uint32_t *entry = placements_entry(object, size);
  if (!(*entry & PLACEMENT_DESTRUCTORS))
    return false;
  *entry -= PLACEMENT_ONE_DESTRUCTOR;
  return true;
}

/* Notes that the object has been destroyed, so that its placement is not taken for a later
 * object's. */
ALWAYS_INLINE void placements_retire(uintptr_t object, size_t size) {
  uint32_t *entry = placements_entry(object, size);
  if (*entry && *entry >> PLACEMENT_KEY_SHIFT == placements_key(object, size))
    *entry = *entry & PLACEMENT_IS_RETIRED ? *entry & PLACEMENT_DESTRUCTORS
                                           : *entry | PLACEMENT_IS_RETIRED;
}

/* Returns the new-expression that built an object which has been destroyed, or 0. */
trace_id placements_find(uintptr_t object, size_t size);
/* Returns whether the latest object of this size that was built at the address has not been
 * destroyed. */
bool placements_is_live(uintptr_t object, size_t size);
