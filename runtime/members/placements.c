/* members/placements.c: remembers where new-expressions built the objects that have no vptr. */
#include "members/placements.h"
#include "objects/word_table.h"

/* From its lowest bit, an entry of 32 bits holds the trace, whether the object has been destroyed,
 * how many destructors are running at the address, and a hash of the address and the size. */
enum { IS_RETIRED = 1 << TRACE_ID_BITS, ONE_DESTRUCTOR = IS_RETIRED << 1 };
enum { DESTRUCTORS = 7 * ONE_DESTRUCTOR, KEY_BITS = 6, KEY_SHIFT = 32 - KEY_BITS };
/* An object of at least this many bytes has an entry in a table with one for each such span. The
 * table for smaller objects has one for each 4 bytes. */
enum { SPAN = 16 };
static word_table small_objects, large_objects;

ALWAYS_INLINE uint32_t *entry_for(uintptr_t object, size_t size) {
  const uintptr_t at = size < SPAN ? object : object / (SPAN / sizeof(uint32_t));
  return (uint32_t *)word_table_make(size < SPAN ? small_objects : large_objects, at) +
         at / sizeof(uint32_t) % 2;
}

ALWAYS_INLINE uint32_t key_of(uintptr_t object, size_t size) {
  return (uint32_t)((size * SPAN + object % SPAN) * HASH_MULTIPLIER >> (64 - KEY_BITS));
}

void placements_add(uintptr_t object, size_t size, trace_id trace) {
  *entry_for(object, size) = key_of(object, size) << KEY_SHIFT | trace;
}

void placements_begin_destruction(uintptr_t object, size_t size) {
  uint32_t *entry = entry_for(object, size);
  if (~*entry & DESTRUCTORS)
    *entry += ONE_DESTRUCTOR;
}

bool placements_end_destruction(uintptr_t object, size_t size) {
  uint32_t *entry = entry_for(object, size);
  if (!(*entry & DESTRUCTORS))
    return false;
  *entry -= ONE_DESTRUCTOR;
  return true;
}

void placements_retire(uintptr_t object, size_t size) {
  uint32_t *entry = entry_for(object, size);
  if (*entry && *entry >> KEY_SHIFT == key_of(object, size))
    *entry = *entry & IS_RETIRED ? *entry & DESTRUCTORS : *entry | IS_RETIRED;
}

trace_id placements_find(uintptr_t object, size_t size) {
  const uint32_t entry = *entry_for(object, size);
  return entry >> KEY_SHIFT == key_of(object, size) && entry & IS_RETIRED ? entry & TRACE_ID_MASK
                                                                          : 0;
}
