/* heap/paged.h: slots of whole pages, whose sizes are powers of two.
 *
 * A zone of addresses is cut into ranges of one size. A size class takes a range when it needs one,
 * so any class can fill the zone, and a pointer gives its slot by one lookup and a shift. Large
 * blocks and page-guarded blocks each have a zone. This file tracks the slots; large.c and
 * guard_pages.c map and poison them. */
#pragma once
#include "heap/block.h"
#include "os/lock.h"

enum { PAGED_CLASSES = 20, PAGED_MAX_RANGES = 704 };
#define PAGED_RANGE_BYTES (16 * GB)

struct paged_slot {
  uintptr_t begin;
  size_t size;
  uintptr_t first_word; /* Of a guarded block, when it was freed. */
  trace_id allocated, freed;
  uint32_t next; /* In the queue of freed slots. */
  block_state state;
  bool is_claimed; /* A free of the block has begun. */
  bool was_reused; /* An earlier block had the slot. */
};

struct paged_zone {
  uintptr_t begin, end;   /* Multiples of the largest slot's size. */
  uintptr_t records;      /* A struct paged_slot for each smallest slot that the zone could hold. */
  unsigned smallest_bits; /* The first class's slots have 1 << smallest_bits bytes. */
  size_t ranges_used;
  uint8_t slot_bits[PAGED_MAX_RANGES]; /* The size of each range's slots; 0 if it has none yet. */
  struct lock lock;                    /* Guards the queues. */
  struct paged_class {
    size_t used;    /* Slots that have ever been handed out. */
    uintptr_t next; /* The next new slot. At a range's edge, the class needs a new range. */
    struct paged_queue {
      uint32_t oldest, newest;
      size_t length;
    } freed, spare; /* In quarantine, and past it. */
  } by_size[PAGED_CLASSES];
};

/* Where a slot is. */
struct paged_place {
  struct paged_slot *slot;
  uintptr_t begin;
  size_t size;
};

/* A slot of at least `bytes`: one that is past quarantine, or else a new one. False if none is
 * left. */
MUST_USE bool paged_take(struct paged_zone *zone, size_t bytes, struct paged_place *place,
                         bool *is_new);
/* Quarantines a slot. Each class keeps its newest, and `budget` bytes of slots in all; `on_release`
 * is called, with no lock held, for each that leaves. */
void paged_retire(struct paged_zone *zone, struct paged_place place, size_t budget,
                  void (*on_release)(struct paged_place));

/* Records who frees the block at `begin`. Of several calls that race, it returns true for one. */
MUST_USE bool paged_claim(const struct paged_zone *zone, uintptr_t begin, trace_id trace);

/* The slot that holds `address`, if it has ever been used. */
bool paged_locate(const struct paged_zone *zone, uintptr_t address, struct paged_place *place);
bool paged_find(const struct paged_zone *zone, uintptr_t address, struct block *block);
void paged_for_each_live(const struct paged_zone *zone, block_visitor *visit, void *context);
/* Fills in the record. The block counts as live from here. */
void *paged_publish(struct paged_place place, uintptr_t begin, size_t size, block_state state,
                    trace_id trace);
