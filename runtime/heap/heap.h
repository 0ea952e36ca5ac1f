/* heap/heap.h: the interface of the allocator. It returns verdicts with no lock held, and never
 * reports an error itself. Any thread may call in, and so may a signal handler that has interrupted
 * the allocator. */
#pragma once
#include "heap/cache.h"

/* If this is set, every call must take the slow path, so callers must not use the `_fast`
 * functions. */
extern __attribute__((visibility("hidden"))) bool heap_has_hooks;
/* These are copies of the options, which the fast path reaches without a further load. */
extern __attribute__((visibility("hidden"))) size_t heap_fill_limit;
extern __attribute__((visibility("hidden"))) size_t heap_fill_small_limit; /* It is at most 64. */
extern __attribute__((visibility("hidden"))) loose_u128 heap_fill_pattern;

/* Reserves the heap's addresses, or ends the process. It needs no relocation, so an IFUNC resolver
 * may call it. */
void heap_reserve(void);
/* Applies the options. Allocation already works before this call, as soon as cache_start has
 * run. */
void heap_start(void);
void heap_set_quarantine(size_t bytes);

/* Returns a block, or null if there is no memory. On entry, `*is_zeroed` says whether the caller
 * wants zeroes. On return, it says whether the block is known to hold them. */
void *heap_allocate(size_t size, size_t alignment, block_state state, trace_id trace,
                    bool *is_zeroed);
/* Returns whether no block may have this size, however much memory is free. */
bool heap_is_too_large(size_t size);
/* Begins the free of a block that was seen live, and records `trace` as its cause. Returns false if
 * another call has begun to free it. The block stays live and intact until heap_free_claimed. */
MUST_USE bool heap_claim(const struct block *block, trace_id trace);
void heap_free_claimed(const struct block *block, trace_id trace);
/* Calls heap_claim and then heap_free_claimed. Returns false, having done nothing, if the claim
 * fails. */
bool heap_free(const struct block *block, trace_id trace);

/* Replaces the stack of a live block's allocation, or that of a freed block's free. */
void heap_replace_trace(const struct block *block, trace_id trace);

/* Tells the heap that the program has changed the mapping at `address`, which may be in a block. */
void heap_note_altered(uintptr_t address);

/* Finds the block, live or freed, whose slot holds `address`. */
bool heap_find(uintptr_t address, struct block *block);
/* Finds the block that an access at `address` most likely meant, which may be in a neighbouring
 * slot. */
bool heap_find_nearest(uintptr_t address, struct block *block);
/* Visits each live block. Other threads must be stopped, or some of their blocks may be missed. */
void heap_for_each_live(block_visitor *visit, void *context);

/* Fills the bytes of a new block from `from` on with the pattern, as far as the options say. An
 * unset pointer then faults, a string lacks its terminator, and no stale pointer hides a leak. */
ALWAYS_INLINE void heap_fill(void *block, size_t from, size_t size) {
  const size_t end = min_size(size, heap_fill_limit);
  if (from < end)
    bytes_fill((char *)block + from, (uint8_t)heap_fill_pattern[0], end - from);
}

/* The same for a whole small block. Its slot has room for a little more. */
ALWAYS_INLINE void heap_fill_small(void *block, size_t size) {
  const loose_u128 pattern = heap_fill_pattern;
  loose_u128 *const lines = block;
  if (unlikely(size > heap_fill_small_limit))
    return heap_fill(block, 0, size);
  const size_t middle = size > 32 ? 2 : 0;
  lines[0] = lines[1] = lines[middle] = lines[middle + 1] = pattern;
}

/* The functions below are the fast paths. Outside the common case, they do nothing and return null
 * or false. */

ALWAYS_INLINE void *heap_allocate_small(size_t size, block_state state, trace_id trace) {
  struct cache *cache = cache_owner.cache;
  if (unlikely(!cache || size > MAX_SMALL_SIZE))
    return NULL;
  cache_owner.cache = NULL;
  SIGNAL_FENCE();
  const size_t size_class = cache_small_classes[(size + 15) / 16];
  struct bin *bin = &cache->bins[size_class];
  void *block = likely(bin->ready) || cache_refill(bin, size_class)
                    ? cache_allocate(bin, size, state, trace)
                    : NULL;
  SIGNAL_FENCE();
  cache_owner.cache = cache;
  return block;
}

ALWAYS_INLINE void *heap_allocate_fast(size_t size, block_state state,
                                       const struct frame_record *frame) {
  if (unlikely(size > MAX_SMALL_SIZE || !cache_owner.cache))
    return NULL;
  return heap_allocate_small(size, state, depot_capture(frame, EVENT_ALLOCATE, 0));
}

/* Finds the slot of the live small block that starts at `address` and has exactly this state. The
 * block must also have this size, unless `size` is SIZE_MAX. */
ALWAYS_INLINE bool heap_find_small(uintptr_t address, block_state state, size_t size,
                                   size_t *slot) {
  if (unlikely(!is_within(address, SMALL_ZONE, SLAB_ZONE_BYTES)))
    return false;
  const struct slab *slab = slab_of(address);
  return likely(slab_slot_at(slab, address, slot)) && likely(slab->states[*slot] == state) &&
         likely(size == SIZE_MAX || size == slot_info_size(slab->slot_info[*slot]));
}

/* Frees a slot that the caller has claimed. `cache` is the calling thread's own. */
ALWAYS_INLINE void heap_free_slot(struct cache *cache, uintptr_t address, size_t slot,
                                  trace_id trace) {
  cache_owner.cache = NULL;
  SIGNAL_FENCE();
  cache_free(cache, slab_of(address), slot, address, trace);
  SIGNAL_FENCE();
  cache_owner.cache = cache;
}

ALWAYS_INLINE bool heap_free_fast(uintptr_t address, block_state state, size_t size,
                                  const struct frame_record *frame) {
  size_t slot;
  if (!heap_find_small(address, state, size, &slot))
    return false;
  const trace_id trace = depot_capture(frame, EVENT_FREE, 0);
  struct cache *cache = cache_owner.cache;
  if (unlikely(!cache) || unlikely(!slab_claim(slab_of(address), slot, trace)))
    return false;
  heap_free_slot(cache, address, slot, trace);
  return true;
}
