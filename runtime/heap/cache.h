/* heap/cache.h: the fast paths. Each thread allocates from slabs of its own, with no lock and no
 * atomic. A cache outlives its thread, and serves the next one as it stands. */
#pragma once
#include "heap/slab.h"
#include "objects/registry.h"

struct CACHE_ALIGNED bin {
  uint64_t ready; /* A bit for each slot, in one word of the slab, that is yet to be handed out. */
  uintptr_t base; /* These three are for the word's first slot. */
  block_state *states;
  uint64_t *records;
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

/* A slot's shadow is cut from one of these, by the size of the block's last granule. */
enum { PATTERN_MIDDLE = MAX_SMALL_SLOT / GRANULE };
extern uint8_t shadow_patterns[GRANULE][2 * PATTERN_MIDDLE];

/* `on_claim` arranges for cache_retire to be called when the thread ends. */
void cache_start(void (*on_claim)(void));
/* Null if this thread's cache is in use. */
struct cache *cache_open_slowly(void);
void cache_close_slowly(struct cache *cache);
void cache_retire(void);
extern struct lock cache_lock;

MUST_USE KEEPS_REGISTERS bool cache_refill(struct bin *bin, size_t size_class);
KEEPS_REGISTERS void cache_settle(struct bin *bin, struct slab *slab);

/* The shadow of a slot is at least 4 bytes. Its neighbours' must not be touched. */
ALWAYS_INLINE void copy_slot_shadow(uint8_t *to, const uint8_t *from, size_t count) {
  if (count <= 8) {
    *(loose_u32 *)to = *(const loose_u32 *)from;
    *(loose_u32 *)(to + count - 4) = *(const loose_u32 *)(from + count - 4);
  } else if (count <= 16) {
    *(loose_u64 *)to = *(const loose_u64 *)from;
    *(loose_u64 *)(to + count - 8) = *(const loose_u64 *)(from + count - 8);
  } else {
#pragma clang loop unroll(disable)
    for (size_t done = 0; done + 16 < count; done += 16)
      *(loose_u128 *)(to + done) = *(const loose_u128 *)(from + done);
    *(loose_u128 *)(to + count - 16) = *(const loose_u128 *)(from + count - 16);
  }
}

ALWAYS_INLINE bool slot_has_vptr(const uint8_t *shadow, size_t count) {
  if (count <= 8)
    return (*(const loose_u32 *)shadow | *(const loose_u32 *)(shadow + count - 4)) &
           repeated(VPTRSAN_SHADOW_VPTR);
  uint64_t any = *(const loose_u64 *)(shadow + count - 8);
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t done = 0; done + 8 < count; done += 8)
    any |= *(const loose_u64 *)(shadow + done);
  return any & repeated(VPTRSAN_SHADOW_VPTR);
}

/* The bin has a ready slot. */
ALWAYS_INLINE void *bin_allocate(struct bin *bin, size_t size, block_state state, trace_id trace) {
  const size_t slot = (size_t)__builtin_ctzl(bin->ready), slot_size = bin->slot_size;
  uintptr_t block = bin->base + slot * slot_size;
  bin->ready &= bin->ready - 1;
  bin->records[slot] = size << RECORD_SIZE_SHIFT | trace;
  __builtin_prefetch((const void *)(block + 4 * slot_size), 1);
  if (likely(size <= MAX_SMALL_SIZE && slot_size <= MAX_SMALL_SLOT)) {
    copy_slot_shadow(shadow_of(block),
                     &shadow_patterns[size % GRANULE][PATTERN_MIDDLE - size / GRANULE],
                     slot_size / GRANULE);
  } else {
    shadow_allow(block, size);
  }
  /* A leak check that finds the slot live must find the address in a register. */
  __asm__ volatile("" : "+r"(block) : : "memory");
  bin->states[slot] = state;
  return (void *)block;
}

/* `bin` is null if the thread's cache is in use. */
ALWAYS_INLINE void bin_free(struct bin *bin, struct slab *slab, size_t slot, uintptr_t block,
                            trace_id trace) {
  const size_t size = record_size(slab->records[slot]), count = slab->slot_size / GRANULE;
  slab->records[slot] |= (uint64_t)trace << TRACE_ID_BITS;
  if (likely(count <= PATTERN_MIDDLE)) {
    if (unlikely(slot_has_vptr(shadow_of(block), count)))
      registry_end(block, size, trace);
    copy_slot_shadow(shadow_of(block), &shadow_patterns[0][PATTERN_MIDDLE], count);
  } else {
    registry_end(block, size, trace);
    shadow_fill(block, size, VPTRSAN_SHADOW_HEAP_FREED);
  }
  /* Pairs with the scan in slab_free_slots: after this, the slot may be another thread's. */
  __atomic_store_n(&slab->states[slot], 0, __ATOMIC_RELEASE);
  if (bin && (unlikely(--bin->credit <= 0) || unlikely(!slab->is_listed)))
    cache_settle(bin, slab);
}
