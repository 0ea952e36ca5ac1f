/* heap/large.c: blocks too large for a slab. */
#include "heap/large.h"
#include "objects/registry.h"
#include "os/output.h"
#include "trace/unwind.h"

#define REDZONE PAGE_BYTES
/* Poison takes an eighth of what it covers, so past this size a freed block is made inaccessible.
 */
#define MAX_POISONED (32 * MB)
/* Below this, a copy costs less than the faults that a hollow spare would cause. */
#define MIN_MOVED (4 * MB)
/* The quarantine holds only addresses and shadow, so its budget goes further. */
enum { BUDGET_FACTOR = 4 };
/* Moved pages split a mapping, and the kernel allows a process only so many. */
enum { SPARE_CLASSES = 4, MAX_SLOTS_WITH_SPARES = 1024 };

struct paged_zone large_zone = {
    .begin = LARGE_ZONE, .end = GUARDED_ZONE, .records = PAGED_RECORDS, .smallest_bits = 19};
static_assert(GUARDED_ZONE - LARGE_ZONE <= PAGED_MAX_RANGES * PAGED_RANGE_BYTES, "too many ranges");

static bool has_altered_mappings;

void large_note_altered(uintptr_t address) {
  if (is_within(address, LARGE_ZONE, GUARDED_ZONE - LARGE_ZONE))
    has_altered_mappings = true;
}

static size_t poisoned_part(const struct paged_slot *slot) {
  return slot->size > MAX_POISONED ? MB : slot->size;
}

/* The old range stays mapped, so that no other mapping can take its place. The kernel never joins
 * moved pages to their new neighbours, so callers move as much of a slot as they can: moves of a
 * block's own size would leave more pieces each time. */
static bool move_pages(uintptr_t to, uintptr_t from, size_t size) {
  return !has_altered_mappings && pages_move(to, from, size);
}

/* A page fault costs far more than the work that most programs do on the page, so each size of slot
 * has a place where one freed slot's pages wait for the next block. */
static enum spare { SPARE_EMPTY, SPARE_BUSY, SPARE_FULL } spares[SPARE_CLASSES];

static uintptr_t spare_pages(struct paged_place place) { return SPARE_PAGES + place.size; }

static enum spare *claim_spare(struct paged_place place, enum spare state) {
  const size_t size_class = log2_floor(place.size) - large_zone.smallest_bits;
  if (size_class >= SPARE_CLASSES || __atomic_load_n(&large_zone.by_size[size_class].used,
                                                     __ATOMIC_RELAXED) > MAX_SLOTS_WITH_SPARES)
    return NULL;
  /* Pairs with the stores that end a claim. */
  return __atomic_compare_exchange_n(&spares[size_class], &state, SPARE_BUSY, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)
             ? &spares[size_class]
             : NULL;
}

static void give_up_pages(struct paged_place place) {
  enum spare *spare = claim_spare(place, SPARE_EMPTY);
  const bool is_kept = spare && move_pages(spare_pages(place), place.begin, place.size);
  if (spare)
    __atomic_store_n(spare, is_kept ? SPARE_FULL : SPARE_EMPTY, __ATOMIC_RELEASE);
  if (!is_kept)
    pages_reset(place.begin, place.size, PAGES_READ_WRITE);
}

static bool take_pages(struct paged_place place) {
  enum spare *spare = claim_spare(place, SPARE_FULL);
  if (!spare)
    return false;
  move_pages(place.begin, spare_pages(place), place.size);
  __atomic_store_n(spare, SPARE_EMPTY, __ATOMIC_RELEASE);
  return true;
}

void *large_allocate(size_t size, size_t alignment, block_state state, trace_id trace,
                     bool *is_zeroed) {
  const size_t offset = max_size(alignment, REDZONE);
  struct paged_place place;
  bool is_new;
  if (!paged_take(&large_zone, offset + size + REDZONE, &place, &is_new)) {
    static bool has_told;
    output_unchecked(&has_told,
                     "the heap has no addresses left for blocks of %zu bytes, so such requests "
                     "fail until some are freed.",
                     size);
    return NULL;
  }
  const uintptr_t begin = place.begin + offset, end = round_up(begin + size, GRANULE);
  *is_zeroed = *is_zeroed || !take_pages(place);
  shadow_fill(begin - REDZONE, REDZONE, VPTRSAN_SHADOW_HEAP_REDZONE);
  shadow_allow(round_down(begin + size, GRANULE), size % GRANULE);
  shadow_fill(end, round_up(end, PAGE_BYTES) + REDZONE - end, VPTRSAN_SHADOW_HEAP_REDZONE);
  return paged_publish(place, begin, size, state, trace);
}

static void make_reusable(struct paged_place place) {
  const struct paged_slot *slot = place.slot;
  /* Unchecked code may have written to the block since it was freed. */
  pages_reset(place.begin, place.size, PAGES_READ_WRITE);
  shadow_fill(slot->begin - REDZONE, round_up(slot->size, PAGE_BYTES) + 2 * REDZONE, 0);
  registry_forget(slot->begin, slot->size);
}

void large_free(uintptr_t begin, trace_id trace, size_t quarantine_budget) {
  struct paged_place place;
  paged_locate(&large_zone, begin, &place);
  struct paged_slot *slot = place.slot;
  __atomic_store_n(&slot->state, 0, __ATOMIC_RELEASE);
  /* The program may have protected the pages. Their objects get tombstones, and they are reused. */
  pages_commit(place.begin, place.size);
  /* One call saves a fault for the scan and another for the poison, on each page of shadow. */
  const uintptr_t shadow = (uintptr_t)shadow_of(begin);
  pages_populate(round_down(shadow, PAGE_BYTES),
                 shadow % PAGE_BYTES + poisoned_part(slot) / GRANULE);
  registry_end(begin, poisoned_part(slot), trace);
  shadow_fill(begin, poisoned_part(slot), VPTRSAN_SHADOW_HEAP_FREED);
  unwind_forget(begin, slot->size);
  if (slot->size > MAX_POISONED)
    pages_reset(place.begin, place.size, PAGES_INACCESSIBLE);
  else
    give_up_pages(place);
  paged_retire(&large_zone, place, BUDGET_FACTOR * quarantine_budget, make_reusable);
}

/* From a large block's start to its slot's end; 0 for any other block. */
static size_t room_at(uintptr_t begin) {
  struct paged_place place;
  return paged_locate(&large_zone, begin, &place) ? place.begin + place.size - begin : 0;
}

bool large_move(uintptr_t to, uintptr_t from, size_t size) {
  const size_t room = size < MIN_MOVED ? 0 : min_size(room_at(to), room_at(from));
  if (!room || !move_pages(to, from, room))
    return false;
  /* Pages take their protection with them. */
  pages_commit(to, room);
  return true;
}
