/* heap/large.c: allocates the blocks that are too large for a slab. */
#include "heap/large.h"
#include "generations/slots.h"
#include "objects/ending.h"
#include "os/output.h"
#include "trace/unwind.h"

#define REDZONE PAGE_BYTES
/* Poison costs an eighth of the memory that it covers, so a freed block that is larger than this is
 * made inaccessible instead. */
#define MAX_POISONED (32 * MB)
/* Below this size, realloc copies. Moving the pages would leave the old slot without any, and the
 * page faults of its next block would cost more than the copy. */
#define MIN_MOVED (4 * MB)
/* A freed large block keeps only its addresses and its shadow, so the quarantine's budget is
 * multiplied by this. */
enum { BUDGET_FACTOR = 4 };
/* Moving pages splits a mapping, and the kernel limits the number of mappings. So only the smallest
 * classes keep spare pages, and only while they have few slots. */
enum { SPARE_CLASSES = 4, MAX_SLOTS_WITH_SPARES = 1024 };

struct paged_zone large_zone = {
    .begin = LARGE_ZONE, .end = GUARDED_ZONE, .metadata = PAGED_METADATA, .smallest_bits = 19};
static_assert(GUARDED_ZONE - LARGE_ZONE <= PAGED_MAX_RANGES * PAGED_RANGE_BYTES, "too many ranges");

static bool has_altered_mappings;

void large_note_altered(uintptr_t address) {
  if (is_within(address, LARGE_ZONE, GUARDED_ZONE - LARGE_ZONE))
    has_altered_mappings = true;
}

static size_t poisoned_part(const struct paged_slot *slot) {
  return slot->size > MAX_POISONED ? MB : slot->size;
}

/* The kernel never merges moved pages with their new neighbours, so callers move as much of a slot
 * as they can. Moves of each block's own size would leave more pieces every time. */
static bool move_pages(uintptr_t to, uintptr_t from, size_t size) {
  return !has_altered_mappings && pages_move(to, from, size);
}

/* For each size of slot, the pages of one freed slot are kept as spares for the next block. A page
 * fault costs far more than the work that most programs do on the page. */
static enum spare { SPARE_EMPTY, SPARE_BUSY, SPARE_FULL } spares[SPARE_CLASSES];

static uintptr_t spare_pages(struct paged_place place) { return SPARE_PAGES + place.size; }

static enum spare *lock_spare(struct paged_place place, enum spare state) {
  const size_t size_class = log2_floor(place.size) - large_zone.smallest_bits;
  if (size_class >= SPARE_CLASSES || __atomic_load_n(&large_zone.by_size[size_class].used,
                                                     __ATOMIC_RELAXED) > MAX_SLOTS_WITH_SPARES)
    return NULL;
  /* This pairs with the release stores in give_up_pages and take_pages. */
  return __atomic_compare_exchange_n(&spares[size_class], &state, SPARE_BUSY, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)
             ? &spares[size_class]
             : NULL;
}

static void give_up_pages(struct paged_place place) {
  enum spare *spare = lock_spare(place, SPARE_EMPTY);
  const bool is_kept = spare && move_pages(spare_pages(place), place.begin, place.size);
  if (spare)
    __atomic_store_n(spare, is_kept ? SPARE_FULL : SPARE_EMPTY, __ATOMIC_RELEASE);
  if (!is_kept)
    pages_reset(place.begin, place.size, PAGES_READ_WRITE);
}

static bool take_pages(struct paged_place place) {
  enum spare *spare = lock_spare(place, SPARE_FULL);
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
  /* Zero the pages again, because uninstrumented code may have written to the freed block. */
  pages_reset(place.begin, place.size, PAGES_READ_WRITE);
  shadow_fill(slot->begin - REDZONE, round_up(slot->size, PAGE_BYTES) + 2 * REDZONE, 0);
  registry_forget(slot->begin, slot->size);
  slots_forget(slot->begin, slot->size);
}

void large_free(uintptr_t begin, trace_id trace, size_t quarantine_budget) {
  struct paged_place place;
  paged_locate(&large_zone, begin, &place);
  struct paged_slot *slot = place.slot;
  ASSERT(slot->is_claimed && slot->begin == begin);
  __atomic_store_n(&slot->state, 0, __ATOMIC_RELEASE);
  /* The program may have protected the pages. They must be writable, both for the tombstones of
   * their objects and for the next block. */
  pages_commit(place.begin, place.size);
  /* Without this call, each page of shadow would fault twice: for the scan and then for the
   * poison. */
  const uintptr_t shadow = (uintptr_t)shadow_of(begin);
  pages_populate(round_down(shadow, PAGE_BYTES),
                 shadow % PAGE_BYTES + poisoned_part(slot) / GRANULE);
  ending_release(begin, poisoned_part(slot), trace);
  shadow_fill(begin, poisoned_part(slot), VPTRSAN_SHADOW_HEAP_FREED);
  unwind_forget(begin, slot->size);
  if (slot->size > MAX_POISONED)
    pages_reset(place.begin, place.size, PAGES_INACCESSIBLE);
  else
    give_up_pages(place);
  paged_retire(&large_zone, place, BUDGET_FACTOR * quarantine_budget, make_reusable);
}

/* Returns the distance from the start of a large block to the end of its slot, or 0 for any other
 * block. */
static size_t room_at(uintptr_t begin) {
  struct paged_place place;
  return paged_locate(&large_zone, begin, &place) ? place.begin + place.size - begin : 0;
}

bool large_move(uintptr_t to, uintptr_t from, size_t size) {
  const size_t room = size < MIN_MOVED ? 0 : min_size(room_at(to), room_at(from));
  if (!room || !move_pages(to, from, room))
    return false;
  /* The moved pages have kept their protection, which the program may have changed. */
  pages_commit(to, room);
  return true;
}
