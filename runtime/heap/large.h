/* heap/large.h: blocks too large for a slab. A freed one gives up its pages, to the kernel or to a
 * later block, and keeps its addresses and its poison for a while. */
#pragma once
#include "heap/paged.h"

extern struct paged_zone large_zone;

/* Null if there is no room. */
void *large_allocate(size_t size, size_t alignment, block_state state, trace_id trace,
                     bool *is_zeroed);
/* The caller has claimed the block. */
void large_free(uintptr_t begin, trace_id trace, size_t quarantine_budget);
/* Moves the first `size` bytes of one live block to another by their pages, if that is worth it. */
MUST_USE bool large_move(uintptr_t to, uintptr_t from, size_t size);
/* If `address` is a large block's, no pages move from then on: they would take along whatever the
 * program has done to their mapping. */
void large_note_altered(uintptr_t address);
