/* heap/paged.h: slots of whole pages, whose sizes are powers of two.
 *
 * A zone of addresses is cut into ranges of one size. A size class takes a range when it needs one,
 * so any class can fill the zone, and a pointer gives its slot by one lookup and a shift. Large
 * blocks and page-guarded blocks each have a zone. This file tracks the slots, and large.c and
 * guard_pages.c map and poison them.
 *
 * Any thread may call in. heap_lock guards only a zone's queues, and a slot's metadata belongs to
 * the owner of its block. */
#pragma once
#include "heap/block.h"
#include "heap/lock.h"

enum { PAGED_CLASSES = 20, PAGED_MAX_RANGES = 704 };
#define PAGED_RANGE_BYTES (16 * GB)

struct paged_slot {
  uintptr_t begin;
  size_t size;
  uintptr_t first_word; /* What a page-guarded block started with when it was freed. */
  trace_id allocated, freed;
  uint32_t next; /* The number of the next slot in the same queue. */
  block_state state;
  bool is_claimed; /* A free of the block has begun. */
  bool was_reused; /* An earlier block had the slot. */
};

struct paged_zone {
  uintptr_t begin, end; /* Both are multiples of the largest slot's size. */
  uintptr_t metadata;   /* The address of an array with a struct paged_slot for each slot number. */
  unsigned smallest_bits; /* The first class's slots have 1 << smallest_bits bytes. */
  size_t ranges_used;
  /* The log2 of the size of each range's slots, or 0 if the range has none yet. */
  uint8_t slot_bits[PAGED_MAX_RANGES];
  struct paged_class {
    size_t used; /* The number of slots that have ever been handed out. */
    /* The address of the next new slot. If it is at the edge of a range, the class needs a new
     * range. */
    uintptr_t next;
    struct paged_queue {
      uint32_t oldest, newest;
      size_t length;
    } freed, reusable; /* The slots that are in quarantine, and those that have left it. */
  } by_size[PAGED_CLASSES];
};

/* A slot's metadata, together with its addresses. */
struct paged_place {
  struct paged_slot *slot;
  uintptr_t begin;
  size_t size;
};

/* Takes a slot of at least `bytes`: one that has left the quarantine, or else a new one. Returns
 * false if the zone is full. */
MUST_USE bool paged_take(struct paged_zone *zone, size_t bytes, struct paged_place *place,
                         bool *is_new);
/* Puts a slot in quarantine. Each class keeps its newest slot there, and the zone keeps `budget`
 * bytes of older ones. `on_release` is called, with no lock held, for each slot that leaves. */
void paged_retire(struct paged_zone *zone, struct paged_place place, size_t budget,
                  void (*on_release)(struct paged_place));

/* Records who frees the block at `begin`. Of several calls that race, it returns true for one. */
MUST_USE bool paged_claim(const struct paged_zone *zone, uintptr_t begin, trace_id trace);

/* Finds the slot that holds `address`. Returns false if that slot has never been used. */
bool paged_locate(const struct paged_zone *zone, uintptr_t address, struct paged_place *place);
bool paged_find(const struct paged_zone *zone, uintptr_t address, struct block *block);
void paged_for_each_live(const struct paged_zone *zone, block_visitor *visit, void *context);
/* Fills in the slot's metadata, which makes the block live, and returns the block. */
void *paged_publish(struct paged_place place, uintptr_t begin, size_t size, block_state state,
                    trace_id trace);
