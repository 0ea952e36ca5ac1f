/* heap/large.h: the allocator for blocks that are too large for a slab. A freed block gives its
 * pages to the kernel or to a later block, but keeps its addresses and its poison during the
 * quarantine. Any thread may call in. The zone's lock is taken briefly, and never with another. */
#pragma once
#include "heap/paged.h"

extern struct paged_zone large_zone;

/* Returns a block, or null if the zone is full. `is_zeroed` is as for heap_allocate. */
void *large_allocate(size_t size, size_t alignment, block_state state, trace_id trace,
                     bool *is_zeroed);
/* Frees a block that the caller has claimed. */
void large_free(uintptr_t begin, trace_id trace, size_t quarantine_budget);
/* Transfers the first `size` bytes of one live block to another by moving their pages. Returns
 * false if the caller must copy them instead. */
MUST_USE bool large_move(uintptr_t to, uintptr_t from, size_t size);
/* Tells this allocator that the program has changed the mapping at `address`. If that is in a large
 * block, no pages are moved from then on, because they would carry the change with them. */
void large_note_altered(uintptr_t address);
