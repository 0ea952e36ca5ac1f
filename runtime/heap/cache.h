/* heap/cache.h: the fast paths. Each thread allocates from slabs of its own, with no lock and no
 * atomic; a free takes one atomic, in slab_claim. A cache outlives its thread, and serves the next
 * one as it stands. */
#pragma once
#include "heap/slab.h"
#include "objects/registry.h"

struct CACHE_ALIGNED bin {
  uint64_t ready; /* A bit for each slot, in one word of the slab, that is yet to be handed out. */
  uintptr_t base; /* These three are for the word's first slot. */
  block_state *states;
  uint64_t *records;
  uint64_t slot_info_flags; /* SLOT_REUSED, or 0. */
  uint32_t slot_size;
  int32_t credit; /* Frees to go before the quarantine is told of them. */
  struct slab *slab;
  int32_t batch; /* What `credit` starts from. */
  uint16_t next_word;
  bool is_new; /* The slab has never been round. */
};

struct cache {
  struct bin bins[SIZE_CLASSES];
  struct cache *next;
};

/* `cache` is null while a call is using it, so that a signal handler's calls keep clear. */
struct cache_owner {
  struct cache *cache;
  enum { CACHE_NONE, CACHE_OWNED, CACHE_RETIRED } status;
};
extern THREAD_LOCAL struct cache_owner cache_owner;

/* By size, in steps of 16. */
extern uint8_t small_classes[MAX_SMALL_SIZE / 16 + 1];

/* The first 8 shadow bytes of a block, by its size. */
enum { MAX_TINY_SIZE = 8 * GRANULE };
extern uint64_t tiny_shadows[MAX_TINY_SIZE + 1];

/* `on_claim` arranges for cache_retire to be called when the thread ends. */
void cache_start(void (*on_claim)(void));
/* Null if this thread's cache is in use. */
struct cache *cache_open_slow(void);
void cache_close_slow(struct cache *cache);
void cache_retire(void);
extern struct lock cache_lock;

MUST_USE KEEPS_REGISTERS bool cache_refill(struct bin *bin, size_t size_class);
KEEPS_REGISTERS void cache_settle(struct bin *bin, size_t size_class, struct slab *slab);
/* A wide slot's shadow and cells span several cache lines, which went cold in the quarantine. This
 * does allow_slot's work, and starts to fetch those of the bin's next slot. */
enum { MIN_WIDE_SLOT = 1024 };
KEEPS_REGISTERS void cache_prepare_wide_slot(const struct bin *bin, uintptr_t block, size_t size);
/* Ends the objects in a block, and poisons it. Past this size, it is faster than poison_slot. */
enum { MAX_NARROW_SIZE = 64 * GRANULE };
KEEPS_REGISTERS void cache_end_block(uintptr_t block, size_t size, trace_id trace);

/* A free slot is all poison. A tiny block's redzone is wide enough for one store to run into it. */
ALWAYS_INLINE void allow_slot(uintptr_t block, size_t size) {
  uint8_t *shadow = shadow_of(block);
  if (size <= MAX_TINY_SIZE / 2) {
    *(loose_u32 *)shadow = (uint32_t)tiny_shadows[size];
  } else if (size <= MAX_TINY_SIZE) {
    *(loose_u64 *)shadow = tiny_shadows[size];
  } else {
    bytes_fill(shadow, 0, size / GRANULE);
    shadow[size / GRANULE] = (uint8_t)tiny_shadows[size % GRANULE];
  }
}

/* False, having done nothing, if a live vptr is in the block. */
ALWAYS_INLINE bool poison_slot(uintptr_t block, size_t size) {
  const uint64_t vptrs = repeated(VPTRSAN_SHADOW_VPTR), freed = repeated(VPTRSAN_SHADOW_HEAP_FREED);
  uint8_t *shadow = shadow_of(block);
  if (size <= MAX_TINY_SIZE / 2) {
    if (unlikely(*(loose_u32 *)shadow & vptrs))
      return false;
    *(loose_u32 *)shadow = (uint32_t)freed;
    return true;
  }
  if (unlikely(*(loose_u64 *)shadow & vptrs))
    return false;
  if (size <= MAX_TINY_SIZE) {
    *(loose_u64 *)shadow = freed;
    return true;
  }
  const size_t count = size / GRANULE + 1;
  uint64_t any = *(loose_u64 *)(shadow + count - 8);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t done = 8; done + 8 < count; done += 8)
    any |= *(loose_u64 *)(shadow + done);
  if (unlikely(any & vptrs))
    return false;
  bytes_fill(shadow, VPTRSAN_SHADOW_HEAP_FREED, count);
  return true;
}

/* The bin has a ready slot. */
ALWAYS_INLINE void *bin_allocate(struct bin *bin, size_t size, block_state state, trace_id trace) {
  const size_t slot = (size_t)__builtin_ctzl(bin->ready), slot_size = bin->slot_size;
  uintptr_t block = bin->base + slot * slot_size;
  bin->ready &= bin->ready - 1;
  bin->records[slot] = size << SLOT_SIZE_SHIFT | bin->slot_info_flags | trace;
  if (likely(slot_size < MIN_WIDE_SLOT)) {
    __builtin_prefetch((const void *)(block + 4 * slot_size), 1);
    allow_slot(block, size);
  } else {
    cache_prepare_wide_slot(bin, block, size);
  }
  /* A leak check that finds the slot live must find the address in a register. */
  block = cpu_hold_in_register(block);
  bin->states[slot] = state;
  return (void *)block;
}

/* The caller has claimed the slot. `cache` is null if the thread's is in use. */
ALWAYS_INLINE void cache_free(struct cache *cache, struct slab *slab, size_t slot, uintptr_t block,
                              trace_id trace) {
  const size_t size = slot_info_size(slab->records[slot]);
  if (unlikely(size > MAX_NARROW_SIZE) || !poison_slot(block, size))
    cache_end_block(block, size, trace);
  const size_t size_class = slab->size_class;
  /* Pairs with the scan in slab_free_slots: after this, the slot may be another thread's, and
   * the slab may be given to another class. */
  __atomic_store_n(&slab->states[slot], 0, __ATOMIC_RELEASE);
  if (cache && (unlikely(--cache->bins[size_class].credit <= 0) || unlikely(!slab->is_listed)))
    cache_settle(&cache->bins[size_class], size_class, slab);
}
