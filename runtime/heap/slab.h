/* heap/slab.h: a run of equal slots, with its metadata kept apart from them.
 * The heap lock guards creation and destruction. A slot's entries belong to the slot's owner. */
#pragma once
#include "heap/block.h"
#include "heap/size_class.h"

enum { SMALL_SLAB_BITS = 16, MEDIUM_SLAB_BITS = 20, RECIPROCAL_BITS = 40, WORD_SLOTS = 64 };

/* A slot's record holds, from the top: the block's size, two flags, who freed the block and who
 * allocated it. */
#define SLOT_CLAIMED ((uint64_t)1 << 2 * TRACE_ID_BITS) /* A free of the block has begun. */
#define SLOT_REUSED (SLOT_CLAIMED << 1)                 /* An earlier block had the slot. */
enum { SLOT_SIZE_SHIFT = 2 * TRACE_ID_BITS + 2 };
_Static_assert(MAX_SLAB_SIZE >> (64 - SLOT_SIZE_SHIFT) == 0, "a record must hold any size");
ALWAYS_INLINE size_t slot_info_size(uint64_t record) { return record >> SLOT_SIZE_SHIFT; }

struct CACHE_ALIGNED slab {
  uint64_t reciprocal; /* Of slot_size, scaled: it turns a division into a multiplication. */
  uint32_t slot_size;
  uint32_t first; /* The offset of slot 0; all before it is a redzone. */
  uint16_t slots; /* 0 while the slab is not in use. */
  uint8_t size_class;
  bool is_listed;      /* In the quarantine, or in a thread's cache. */
  bool is_dirty;       /* Not in use, but its pages are still there. */
  bool is_recycled;    /* An earlier slab had these addresses. */
  block_state *states; /* Padded with live entries to a whole word of slots. */
  uint64_t *records;
  uint64_t *ripe; /* A bit for each slot that may be used when the slab's turn comes. */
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

/* The slot that starts at `address`, which is in `slab`; false if none does. */
ALWAYS_INLINE bool slab_slot_at(const struct slab *slab, uintptr_t address, size_t *slot) {
  const size_t offset = (address & (slab_bytes_at(address) - 1)) - slab->first;
  *slot = offset * slab->reciprocal >> RECIPROCAL_BITS;
  return *slot < slab->slots && *slot * slab->slot_size == offset;
}

ALWAYS_INLINE struct block slab_block(const struct slab *slab, size_t slot) {
  const uint64_t record = slab->records[slot];
  return (struct block){slab_begin(slab) + slab->first + slot * slab->slot_size,
                        slot_info_size(record),
                        &slab->states[slot],
                        record & TRACE_ID_MASK,
                        record >> TRACE_ID_BITS & TRACE_ID_MASK,
                        record & SLOT_REUSED};
}

/* Records who frees the slot's block. Of several calls that race, it returns true for one only. The
 * state cannot serve as the claim, since a state of 0 lets another thread reuse the slot. */
ALWAYS_INLINE bool slab_claim(const struct slab *slab, size_t slot, trace_id trace) {
  uint64_t *const record = &slab->records[slot];
  uint64_t live = __atomic_load_n(record, __ATOMIC_RELAXED);
  const uint64_t claimed = live | SLOT_CLAIMED | (uint64_t)trace << TRACE_ID_BITS;
  if (unlikely(live & SLOT_CLAIMED))
    return false;
  if (!threads_never_started())
    return __atomic_compare_exchange_n(record, &live, claimed, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
  *record = claimed;
  return true;
}

/* Once, when the heap's addresses have been reserved. */
void slab_reserve(void);
/* A slab whose slots are all poisoned and ripe, or null if the zone is full. */
struct slab *slab_create(size_t size_class);
/* None of its slots is live. Its history is lost. */
void slab_destroy(struct slab *slab);
/* A bit for each slot in the word that is not live. */
uint64_t slab_free_slots(const struct slab *slab, size_t word);

/* The block, live or freed, whose slot holds `address`. */
bool slab_find(uintptr_t address, struct block *block);
void slab_for_each_live(block_visitor *visit, void *context);
/* Bytes of slabs in use, and of their metadata. */
size_t slab_footprint(void);
