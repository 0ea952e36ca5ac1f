/* members/placements.c: remembers where new-expressions built the objects that have no vptr. */
#include "members/placements.h"

word_table placements_small, placements_large;

trace_id placements_find(uintptr_t object, size_t size) {
  const uint32_t entry = *placements_entry(object, size);
  return entry >> PLACEMENT_KEY_SHIFT == placements_key(object, size) &&
                 entry & PLACEMENT_IS_RETIRED
             ? entry & TRACE_ID_MASK
             : 0;
}

bool placements_is_live(uintptr_t object, size_t size) {
  const uint32_t entry = *placements_entry(object, size);
  return entry & TRACE_ID_MASK && entry >> PLACEMENT_KEY_SHIFT == placements_key(object, size) &&
         !(entry & PLACEMENT_IS_RETIRED);
}
