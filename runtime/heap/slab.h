/* heap/slab.h: a slab is a run of slots of one size. Its metadata is kept apart, where an overflow
 * cannot damage it.
 *
 * The caller of slab_create and slab_destroy holds heap_lock. A slot's state and info belong to the
 * owner of its block, and need no lock. A "word" is a group of 64 slots, which one uint64_t of bits
 * describes. */
#pragma once
#include "heap/block.h"
#include "heap/size_class.h"

enum { SMALL_SLAB_BITS = 16, MEDIUM_SLAB_BITS = 20, RECIPROCAL_BITS = 40, WORD_SLOTS = 64 };

/* A slot's info is 64 bits. From the top, they hold the block's size, two flags, the stack that
 * freed the block and the stack that allocated it. */
#define SLOT_CLAIMED ((uint64_t)1 << 2 * TRACE_ID_BITS) /* A free of the block has begun. */
#define SLOT_REUSED (SLOT_CLAIMED << 1)                 /* An earlier block had the slot. */
enum { SLOT_SIZE_SHIFT = 2 * TRACE_ID_BITS + 2 };
_Static_assert(MAX_SLAB_SIZE >> (64 - SLOT_SIZE_SHIFT) == 0, "the info must hold any size");
ALWAYS_INLINE size_t slot_info_size(uint64_t info) { return info >> SLOT_SIZE_SHIFT; }

struct CACHE_ALIGNED slab {
  uint64_t reciprocal; /* A scaled 1 / slot_size, which turns a division into a multiplication. */
  uint32_t slot_size;
  uint32_t first; /* The offset of slot 0. The bytes before it are a redzone. */
  uint16_t slots; /* The number of slots, or 0 while the slab is not in use. */
  uint8_t size_class;
  bool is_listed;      /* The slab is in the quarantine or in a thread's cache. */
  bool is_dirty;       /* The slab is not in use, but still has its pages. */
  bool is_recycled;    /* An earlier slab had these addresses. */
  block_state *states; /* One for each slot, padded with live states to a whole word. */
  uint64_t *slot_info;
  uint64_t *reusable; /* A bit for each slot that may be allocated when a cache takes the slab. */
  struct slab *next;
};

#define SLABS ((struct slab *)SLAB_HEADERS)
#define FIRST_MEDIUM_SLAB (SLAB_ZONE_BYTES >> SMALL_SLAB_BITS)

ALWAYS_INLINE bool slab_zone_holds(uintptr_t address) {
  return is_within(address, SMALL_ZONE, 2 * SLAB_ZONE_BYTES);
}

ALWAYS_INLINE struct slab *slab_of(uintptr_t address) {
  if (likely(address < MEDIUM_ZONE))
    return &SLABS[(address - SMALL_ZONE) >> SMALL_SLAB_BITS];
  return &SLABS[FIRST_MEDIUM_SLAB + ((address - MEDIUM_ZONE) >> MEDIUM_SLAB_BITS)];
}

ALWAYS_INLINE size_t slab_bytes_at(uintptr_t address) {
  return likely(address < MEDIUM_ZONE) ? (size_t)1 << SMALL_SLAB_BITS
                                       : (size_t)1 << MEDIUM_SLAB_BITS;
}

static inline uintptr_t slab_begin(const struct slab *slab) {
  const size_t index = (size_t)(slab - SLABS);
  return index < FIRST_MEDIUM_SLAB
             ? SMALL_ZONE + (index << SMALL_SLAB_BITS)
             : MEDIUM_ZONE + ((index - FIRST_MEDIUM_SLAB) << MEDIUM_SLAB_BITS);
}

static inline size_t slab_words(const struct slab *slab) {
  return (slab->slots + (size_t)WORD_SLOTS - 1) / WORD_SLOTS;
}

/* Finds the slot of `slab` that starts exactly at `address`. Returns false if none does. */
ALWAYS_INLINE bool slab_slot_at(const struct slab *slab, uintptr_t address, size_t *slot) {
  const size_t offset = (address & (slab_bytes_at(address) - 1)) - slab->first;
  *slot = offset * slab->reciprocal >> RECIPROCAL_BITS;
  return *slot < slab->slots && *slot * slab->slot_size == offset;
}

ALWAYS_INLINE struct block slab_block(const struct slab *slab, size_t slot) {
  const uint64_t info = slab->slot_info[slot];
  return (struct block){slab_begin(slab) + slab->first + slot * slab->slot_size,
                        slot_info_size(info),
                        &slab->states[slot],
                        info & TRACE_ID_MASK,
                        info >> TRACE_ID_BITS & TRACE_ID_MASK,
                        info & SLOT_REUSED};
}

/* A free reads this flag without heap_lock. If it wrongly sees false, quarantine_add tests the flag
 * again under the lock. For the other case, see take_back in quarantine.c. */
ALWAYS_INLINE bool slab_is_listed(const struct slab *slab) {
  return __atomic_load_n(&slab->is_listed, __ATOMIC_RELAXED);
}

/* Records who frees the slot's block. Of several calls that race, it returns true for one only. The
 * state cannot serve as the claim, since a state of 0 lets another thread reuse the slot. */
ALWAYS_INLINE bool slab_claim(const struct slab *slab, size_t slot, trace_id trace) {
  uint64_t *const info = &slab->slot_info[slot];
  uint64_t live = __atomic_load_n(info, __ATOMIC_RELAXED);
  const uint64_t claimed = live | SLOT_CLAIMED | (uint64_t)trace << TRACE_ID_BITS;
  if (unlikely(live & SLOT_CLAIMED))
    return false;
  if (!threads_never_started())
    return __atomic_compare_exchange_n(info, &live, claimed, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
  *info = claimed;
  return true;
}

/* Makes the slabs' zones inaccessible. Call it once, after the heap has been reserved. */
void slab_reserve(void);
/* Returns a slab whose slots are all poisoned and reusable, or null if the zone is full. */
struct slab *slab_create(size_t size_class);
/* Destroys a slab that has no live slot. The history of its blocks is lost. */
void slab_destroy(struct slab *slab);
/* Returns a bit for each slot of the word that is not live. */
uint64_t slab_free_slots(const struct slab *slab, size_t word);

/* Finds the block, live or freed, whose slot holds `address`. */
bool slab_find(uintptr_t address, struct block *block);
void slab_for_each_live(block_visitor *visit, void *context);
/* Returns the bytes of the slabs that are in use, including their metadata. */
size_t slab_footprint(void);
