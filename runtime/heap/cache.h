/* heap/cache.h: the thread caches, which are the fast paths of malloc and free.
 *
 * Each thread allocates from slabs of its own, with no lock and no atomic read-modify-write. A free
 * takes one, in slab_claim. Only the thread that holds a cache may touch it. A cache outlives its
 * thread and serves the next thread unchanged. Where threads are very many, those that seldom
 * allocate take turns with a few caches. */
#pragma once
#include "heap/slab.h"
#include "objects/registry.h"

/* A thread's supply of slots of one size class. It works through its slab one word, or 64 slots, at
 * a time. */
struct CACHE_ALIGNED bin {
  uint64_t ready; /* A bit for each slot of the current word that can be handed out. */
  uintptr_t base; /* This field and the next two describe the first slot of the current word. */
  block_state *states;
  uint64_t *slot_info;
  uint64_t info_flags; /* This is SLOT_REUSED or 0. */
  uint32_t slot_size;
  int32_t frees_until_flush; /* The quarantine is told of the frees when this reaches 0. */
  struct slab *slab;
  int32_t batch; /* The value that frees_until_flush started from. */
  uint16_t next_word;
  bool is_new; /* No slot of the slab had been allocated when the bin took it. */
};

struct cache {
  struct bin bins[SIZE_CLASSES];
  bool is_taken; /* A thread owns the cache, or has borrowed it for one call. */
};

/* A thread's hold on its cache. `cache` is null while a call is using it, so that a signal handler
 * which interrupts that call does not use it too. */
struct cache_owner {
  struct cache *cache;
  enum { CACHE_NONE, CACHE_OWNED, CACHE_RETIRED } status;
  uint32_t last;         /* The number of the cache that the thread has had last. */
  uint32_t shared_calls; /* How often it has borrowed one. */
};
extern THREAD_LOCAL struct cache_owner cache_owner;

/* The size class for each small size, indexed by the size in units of 16, rounded up. */
extern uint8_t cache_small_classes[MAX_SMALL_SIZE / 16 + 1];

/* The table gives the first 8 shadow bytes of a tiny block, indexed by the block's size. */
enum { MAX_TINY_SIZE = 8 * GRANULE };
extern uint64_t cache_tiny_shadows[MAX_TINY_SIZE + 1];

/* Call this once, before the first allocation. Each thread calls `on_first_use` when it gets its
 * cache, and that function must arrange for cache_retire to run when the thread ends. */
void cache_start(void (*on_first_use)(void));
/* Takes a cache for one call. Returns null if an interrupted call on this thread is using the
 * cache. */
struct cache *cache_open_slow(void);
/* Gives back what cache_open_slow returned, which may be null. */
void cache_close_slow(struct cache *cache);
/* Makes the calling thread's cache available to other threads. */
void cache_retire(void);

/* Gives an empty bin at least one ready slot. Returns false if no slab can be had. */
MUST_USE KEEPS_REGISTERS bool cache_refill(struct bin *bin, size_t size_class);
/* Queues `slab` in the quarantine if it is not there, and reports the bin's frees if a batch is
 * complete. */
KEEPS_REGISTERS void cache_flush(struct bin *bin, size_t size_class, struct slab *slab);
/* The shadow and the object records of a wide slot span several cache lines, which have gone cold
 * during the quarantine. This function unpoisons the block, and prefetches those lines for the
 * bin's next slot. */
enum { MIN_WIDE_SLOT = 1024 };
KEEPS_REGISTERS void cache_prepare_wide_slot(const struct bin *bin, uintptr_t block, size_t size);
/* This function ends the objects in a block and poisons it. For a block larger than
 * MAX_NARROW_SIZE, it is faster than cache_poison_slot. */
enum { MAX_NARROW_SIZE = 64 * GRANULE };
KEEPS_REGISTERS void cache_end_block(uintptr_t block, size_t size, trace_id trace);

/* Makes a new block addressable. The whole slot is poisoned beforehand. For a tiny block one store
 * is enough, because its redzone is wide enough to take the rest of that store. */
ALWAYS_INLINE void cache_unpoison_slot(uintptr_t block, size_t size) {
  uint8_t *shadow = shadow_of(block);
  if (size <= MAX_TINY_SIZE / 2) {
    *(loose_u32 *)shadow = (uint32_t)cache_tiny_shadows[size];
  } else if (size <= MAX_TINY_SIZE) {
    *(loose_u64 *)shadow = cache_tiny_shadows[size];
  } else {
    bytes_fill(shadow, 0, size / GRANULE);
    shadow[size / GRANULE] = (uint8_t)cache_tiny_shadows[size % GRANULE];
  }
}

/* Poisons a freed block. Returns false, having done nothing, if the block holds a live vptr. */
ALWAYS_INLINE bool cache_poison_slot(uintptr_t block, size_t size) {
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

/* Allocates a block from a bin that has a ready slot. */
ALWAYS_INLINE void *cache_allocate(struct bin *bin, size_t size, block_state state,
                                   trace_id trace) {
  const size_t slot = (size_t)__builtin_ctzl(bin->ready), slot_size = bin->slot_size;
  uintptr_t block = bin->base + slot * slot_size;
  bin->ready &= bin->ready - 1;
  bin->slot_info[slot] = size << SLOT_SIZE_SHIFT | bin->info_flags | trace;
  if (likely(slot_size < MIN_WIDE_SLOT)) {
    __builtin_prefetch((const void *)(block + 4 * slot_size), 1);
    cache_unpoison_slot(block, size);
  } else {
    cache_prepare_wide_slot(bin, block, size);
  }
  /* A leak check may stop this thread as soon as the slot is live. It must then find the block's
   * address in a register, or it would report the block. */
  block = cpu_hold_in_register(block);
  __atomic_store_n(&bin->states[slot], state, __ATOMIC_RELAXED);
  return (void *)block;
}

/* Frees a block whose slot the caller has claimed. `cache` is null if the thread's cache is in
 * use. */
ALWAYS_INLINE void cache_free(struct cache *cache, struct slab *slab, size_t slot, uintptr_t block,
                              trace_id trace) {
  const size_t size = slot_info_size(slab->slot_info[slot]);
  if (unlikely(size > MAX_NARROW_SIZE) || !cache_poison_slot(block, size))
    cache_end_block(block, size, trace);
  const size_t size_class = slab->size_class;
  /* This pairs with the reads in slab_free_slots. From here on, another thread may reuse the slot,
   * or give the slab to another size class. */
  __atomic_store_n(&slab->states[slot], 0, __ATOMIC_RELEASE);
  if (cache && (unlikely(--cache->bins[size_class].frees_until_flush <= 0) ||
                unlikely(!slab_is_listed(slab))))
    cache_flush(&cache->bins[size_class], size_class, slab);
}
