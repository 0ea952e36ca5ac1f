/* objects/pools.c: records the history of the slots of a program's own allocators. */
#include "objects/pools.h"
#include "objects/ending.h"
#include "os/output.h"

enum { MAX_POOLS = 4096, POOL_NAME_BYTES = 64, SIZE_SHIFT = 2 * TRACE_ID_BITS };
#define MAX_RECORDED_SIZE (MB - 1) /* A larger slot has one record for each RECORD_STEP bytes. */
#define RECORD_STEP (MB / 2)
#define RESET_STEP (4 * KB)

/* This table has a record at the start of each slot. From the top bit down, it holds the slot's
 * size, the event that allocated it and the event that released it. */
static word_table slots;
static char names[MAX_POOLS][POOL_NAME_BYTES] = {"", ""};
static uint32_t pool_count = POOL_POISON + 1;

uint32_t pools_number(const char *name) {
  struct slice wanted = slice_of(name);
  wanted.size = min_size(wanted.size, POOL_NAME_BYTES - 1);
  for (uint32_t pool = POOL_POISON + 1; pool < min_size(pool_count, MAX_POOLS); pool++)
    if (slice_is(wanted, names[pool]))
      return pool;
  const uint32_t pool =
      pool_count < MAX_POOLS ? __atomic_fetch_add(&pool_count, 1, __ATOMIC_RELAXED) : MAX_POOLS;
  if (pool >= MAX_POOLS - 1) {
    static bool has_told;
    output_unchecked(&has_told,
                     "pools have over %d different names. Reports will not name the further ones.",
                     MAX_POOLS - POOL_POISON - 2);
    return MAX_POOLS - 1;
  }
  bytes_copy(names[pool], wanted.data, wanted.size);
  return pool;
}

static size_t size_of(uint64_t record) { return record >> SIZE_SHIFT; }
static trace_id allocation_of(uint64_t record) { return record >> TRACE_ID_BITS & TRACE_ID_MASK; }
static trace_id release_of(uint64_t record) { return record & TRACE_ID_MASK; }

/* Records an event on a slot. A slot's record has no room to say where in its granule the slot
 * starts, so the event's tag holds that beside the pool's number. */
static trace_id capture(uint32_t pool, uintptr_t slot, const struct frame_record *frame) {
  return depot_capture(frame, EVENT_POOL, pool + slot % GRANULE * MAX_POOLS);
}

static void set_record(uintptr_t slot, size_t size, trace_id allocation, trace_id release) {
  for (size_t done = 0; done < size; done += RECORD_STEP)
    *word_table_make(slots, slot + done) = min_size(size - done, MAX_RECORDED_SIZE) << SIZE_SHIFT |
                                           (uint64_t)allocation << TRACE_ID_BITS | release;
}

/* Loops over the record of each slot that starts in the range. */
#define FOR_EACH_RECORD(record, begin, size)                                                       \
  for (uintptr_t at = round_up(begin, GRANULE); at + GRANULE <= (begin) + (size); at += GRANULE)   \
    for (uint64_t *record = word_table_find(slots, at); (record) && *(record); (record) = NULL)

void pools_reopen(uintptr_t slot, size_t size) {
  if (shadow_is_mapped)
    shadow_unpoison(slot, size);
}

void pools_allocate(uint32_t pool, uintptr_t slot, size_t size, const struct frame_record *frame) {
  pools_reopen(slot, size);
  FOR_EACH_RECORD(older, slot, size) { *older = 0; }
  set_record(slot, size, capture(pool, slot, frame), 0);
}

void pools_release(uint32_t pool, uintptr_t slot, size_t size, const struct frame_record *frame) {
  const trace_id trace = capture(pool, slot, frame);
  if (pool == POOL_POISON) {
    /* Drop the records of earlier poison in the range, so that a report names the latest. */
    FOR_EACH_RECORD(older, slot, min_size(size, RECORD_STEP)) { *older = 0; }
    /* Treat the vptrs as overwritten. An object's next use then takes the slow path, which adopts
     * it again if the poison has been lifted. */
    if (size)
      registry_overwrite(slot, size, 0, frame);
  } else {
    ending_release(slot, size, trace);
  }
  const uint64_t old = word_table_get(slots, slot);
  set_record(slot, size, pool == POOL_POISON ? 0 : allocation_of(old), trace);
  if (shadow_is_mapped)
    shadow_poison(slot, size,
                  pool == POOL_POISON ? VPTRSAN_SHADOW_USER_POISON : VPTRSAN_SHADOW_POOL_RELEASED);
}

/* Returns whether a whole step of an arena still has the poison of the last reset. Most of a large
 * arena is unused between two resets, so skipping such steps saves time. */
static bool is_untouched(uintptr_t begin, size_t size) {
  if (!shadow_is_mapped || size != RESET_STEP)
    return false;
  uint64_t differences = 0;
  for (size_t done = 0; done < RESET_STEP / GRANULE; done += sizeof differences)
    differences |=
        word_at((uintptr_t)shadow_of(begin) + done) ^ repeated(VPTRSAN_SHADOW_POOL_RELEASED);
  return !differences;
}

void pools_reset(uint32_t pool, uintptr_t arena, size_t size, const struct frame_record *frame) {
  const trace_id trace = capture(pool, arena, frame);
  ending_release(arena, size, trace);
  for (uintptr_t part = arena, next; part < arena + size; part = next) {
    next = min_size(round_up(part + 1, RESET_STEP), arena + size);
    if (is_untouched(part, next - part))
      continue;
    FOR_EACH_RECORD(slot, part, next - part) { *slot |= release_of(*slot) ? 0 : trace; }
    if (shadow_is_mapped)
      shadow_poison(part, next - part, VPTRSAN_SHADOW_POOL_RELEASED);
  }
  for (size_t done = 0; done < size; done += RECORD_STEP)
    if (!word_table_get(slots, arena + done))
      set_record(arena + done, min_size(size - done, RECORD_STEP), 0, trace);
}

void pools_forget(uintptr_t begin, size_t size) {
  pools_reopen(begin, size);
  word_table_clear(slots, round_down(begin, GRANULE), round_up(size, GRANULE));
}

/* The poison decides, because a record may remain after the memory has left the pool. The record is
 * asked only whose poison it is, since a slot may start with a released slot of an inner pool. */
bool pools_is_released(uint32_t pool, uintptr_t slot) {
  const struct trace *release = depot_get(release_of(word_table_get(slots, slot)));
  return shadow_is_mapped && slot % GRANULE == 0 &&
         *shadow_of(slot) == VPTRSAN_SHADOW_POOL_RELEASED &&
         (!release || release->tag % MAX_POOLS == pool);
}

static struct place describe(uintptr_t granule, uint64_t found) {
  const struct trace *first =
      depot_get(allocation_of(found) ? allocation_of(found) : release_of(found));
  const uint32_t tag = first ? first->tag : POOL_NONE, pool = tag % MAX_POOLS;
  return (struct place){.kind = pool == POOL_POISON ? PLACE_POISONED : PLACE_POOL_SLOT,
                        .begin = granule + tag / MAX_POOLS,
                        .size = size_of(found),
                        .has_ended = release_of(found),
                        .began = allocation_of(found),
                        .ended = release_of(found),
                        .name = names[pool]};
}

/* Returns whether this slot accounts for the state of `address`. Poison just after a live slot
 * means an overflow of that slot. A released slot does not account for memory that is
 * addressable. */
static bool explains(const struct place *slot, uintptr_t address, bool is_poisoned) {
  enum { OVERFLOW_REACH = 32 };
  if (!is_within(address, slot->begin, slot->size))
    return !slot->has_ended && is_poisoned &&
           is_within(address, slot->begin + slot->size, OVERFLOW_REACH);
  return slot->has_ended ? is_poisoned || !shadow_is_mapped : !is_poisoned;
}

bool pools_locate(uintptr_t address, struct place *place) {
  const bool is_poisoned = shadow_is_mapped && shadow_first_bad(address, 1);
  uintptr_t at = round_down(address, GRANULE);
  for (; address - at <= MAX_RECORDED_SIZE && word_table_find(slots, at); at -= GRANULE) {
    const uint64_t found = word_table_get(slots, at);
    if (!found)
      continue;
    const struct place slot = describe(at, found);
    if (explains(&slot, address, is_poisoned)) {
      *place = slot;
      return true;
    }
  }
  return false;
}
