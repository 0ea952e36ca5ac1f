/* heap/heap.h: the front of the allocator. It returns verdicts, with no lock held, and never
 * reports. Any thread may call in, and so may a signal handler that has interrupted it. */
#pragma once
#include "heap/cache.h"

/* Something wants to see each call, so callers must keep off the `quickly` functions. */
extern bool heap_has_hooks;

/* Reserves the address ranges. It needs no relocation, so a resolver may call it. */
void heap_reserve(void);
/* Applies the options. Once cache_start has run, allocation works without it. */
void heap_start(void);
void heap_set_quarantine(size_t bytes);
/* For fork. */
void heap_lock_all(void);
void heap_unlock_all(void);

ALWAYS_INLINE bool heap_owns(uintptr_t address) {
  return is_within(address, HEAP_BEGIN, HEAP_BYTES);
}

/* Null if there is no memory. `*is_zeroed` says that zeroes would be welcome, and then that the
 * block is known to hold them. */
void *heap_allocate(size_t size, size_t alignment, block_state state, trace_id trace,
                    bool *is_zeroed);
/* Begins the free of a block that was seen live, and records `trace` as its cause. Returns false if
 * another call has begun to free it. The block stays live and intact until heap_free_claimed. */
MUST_USE bool heap_claim(const struct block *block, trace_id trace);
void heap_free_claimed(const struct block *block, trace_id trace);
/* Does both. Returns false, having done nothing, if the claim fails. */
bool heap_free(const struct block *block, trace_id trace);

/* The program has mapped or advised the pages at `address`, which may be the heap's. */
void heap_note_altered(uintptr_t address);

/* The block, live or freed, whose slot holds `address`. */
bool heap_find(uintptr_t address, struct block *block);
/* The same, or a neighbour that an access at `address` more likely meant. */
bool heap_find_nearest(uintptr_t address, struct block *block);
/* Other threads must be stopped, or their blocks may be missed. */
void heap_for_each_live(block_visitor *visit, void *context);

/* The rest handle the common case, or return null or false having done nothing. */

ALWAYS_INLINE void *heap_allocate_small(size_t size, block_state state, trace_id trace) {
  struct cache *cache = cache_owner.cache;
  if (unlikely(!cache || size > MAX_SMALL_SIZE))
    return NULL;
  cache_owner.cache = NULL;
  SIGNAL_FENCE();
  const size_t size_class = small_classes[(size + 15) / 16];
  struct bin *bin = &cache->bins[size_class];
  void *block = likely(bin->ready) || cache_refill(bin, size_class)
                    ? bin_allocate(bin, size, state, trace)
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

/* The slot of a live block that is in `state`. `size` is what the caller believes, or SIZE_MAX. */
ALWAYS_INLINE bool heap_find_small(uintptr_t address, block_state state, size_t size,
                                   size_t *slot) {
  if (unlikely(!is_within(address, SMALL_ZONE, SLAB_ZONE_BYTES)))
    return false;
  const struct slab *slab = slab_of(address);
  return likely(slab_slot_at(slab, address, slot)) && likely(slab->states[*slot] == state) &&
         likely(size == SIZE_MAX || size == slot_info_size(slab->records[*slot]));
}

/* The caller has claimed the slot, and `cache` is the thread's own. */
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
