/* heap/guard_pages.c: allocates blocks that touch an inaccessible page.
 *
 * The first page of a slot is always a guard page, and so is every page outside its block. A block
 * that is guarded on the right ends where its slot ends, against the first page of the next
 * slot. */
#include "heap/guard_pages.h"
#include "base/options.h"
#include "objects/ending.h"
#include "os/output.h"
#include "trace/unwind.h"

enum { CANARY = 0xcb };
#define ZONE_BYTES ((size_t)20 << 37)
/* Poison reaches this far from a block. Beyond it, only the guard page catches an access. */
#define POISON_REACH (2 * KB)
#define CANARY_REACH ((size_t)64)
/* The quarantine holds this many bytes of addresses. They cost only shadow and page tables. */
#define QUARANTINE_BYTES (256 * MB)
#define MARKING_STEP (2 * MB)

struct paged_zone guarded_zone = {.begin = GUARDED_ZONE,
                                  .end = GUARDED_ZONE + ZONE_BYTES,
                                  .metadata = PAGED_METADATA + 32 * GB,
                                  .smallest_bits = 13};

static bool uses_markers;
static size_t max_blocks = SIZE_MAX, live_blocks, live_bytes;
/* How far each range has guard markers. heap_lock guards this. */
static uintptr_t marked_end[ZONE_BYTES / PAGED_RANGE_BYTES];
static THREAD_LOCAL uint64_t random_state;

/* An emulator may accept a guard marker and do nothing, so this also tries to read the page. */
static bool markers_work(void) {
  const uintptr_t page = GUARDED_ZONE;
  return pages_mark_guard(page, PAGE_BYTES) && !pages_are_readable(page);
}

void guard_pages_start(void) {
  if (options.guard_min_size > options.guard_max_size)
    output_die("guard_min_size=%zu is above guard_max_size=%zu, so nothing would be guarded",
               options.guard_min_size, options.guard_max_size);
  uses_markers = options.guard_method == GUARD_METHOD_AUTO && markers_work();
  if (uses_markers)
    return;
  pages_protect(GUARDED_ZONE, ZONE_BYTES + PAGE_BYTES);
  /* Each guarded block adds two mappings, and a quarter of the limit is left for the program. */
  max_blocks = pages_max_mappings() * 3 / 4 / 2;
}

static uint64_t next_random(void) {
  if (!random_state)
    random_state = cpu_cycles() | 1;
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return random_state >> 33;
}

static void stop_guarding(const char *why) {
  static bool has_told;
  output_unchecked(&has_told,
                   "page guards stopped at %zu live blocks: %s. Until some are freed, new blocks "
                   "get redzones only.",
                   live_blocks, why);
}

static bool is_chosen(size_t size) {
  if (size < options.guard_min_size || size > options.guard_max_size ||
      (options.guard_sample > 1 && next_random() % options.guard_sample))
    return false;
  if (live_bytes + size > options.guard_budget_mb * MB)
    stop_guarding("guard_budget_mb is used up");
  else if (live_blocks >= max_blocks)
    stop_guarding(
        "each takes two of the kernel's mappings (raise vm.max_map_count, or use Linux 6.13)");
  else
    return true;
  return false;
}

static bool is_granted(bool has_succeeded) {
  if (!has_succeeded)
    stop_guarding("the kernel refused one");
  return has_succeeded;
}

/* Puts guard markers on a new slot and on the page after it. It marks many slots at once to save
 * system calls. It fails silently in a signal handler that has interrupted the holder of
 * heap_lock. */
static bool mark_through(struct paged_place place) {
  const uintptr_t range = round_down(place.begin, PAGED_RANGE_BYTES);
  uintptr_t *end = &marked_end[(range - GUARDED_ZONE) / PAGED_RANGE_BYTES];
  if (!lock_acquire(&heap_lock))
    return false;
  const uintptr_t from = *end ? *end : range;
  const uintptr_t to = min_size(round_up(place.begin + place.size + PAGE_BYTES, MARKING_STEP),
                                range + PAGED_RANGE_BYTES + PAGE_BYTES);
  const bool is_marked = to <= from || pages_mark_guard(from, to - from);
  if (is_marked)
    *end = max_size(from, to);
  lock_release(&heap_lock);
  return is_granted(is_marked);
}

struct span {
  uintptr_t begin, end;
};

static struct span pages_of(uintptr_t begin, size_t size) {
  return (struct span){round_down(begin, PAGE_BYTES), round_up(begin + size, PAGE_BYTES)};
}

static struct span around(uintptr_t begin, size_t size, size_t reach) {
  const struct span pages = pages_of(begin, size);
  return (struct span){max_size(pages.begin, begin - reach),
                       min_size(pages.end, begin + size + reach)};
}

static bool open_pages(struct span pages) {
  const size_t size = pages.end - pages.begin;
  return is_granted(uses_markers ? pages_unmark_guard(pages.begin, size)
                                 : pages_commit(pages.begin, size));
}

static void close_pages(struct span pages) {
  const size_t size = pages.end - pages.begin;
  if (!uses_markers) {
    pages_protect(pages.begin, size);
    pages_decommit(pages.begin, size);
  } else if (!pages_mark_guard(pages.begin, size)) {
    /* The program may have locked the pages. Decommitting unlocks them. */
    pages_decommit(pages.begin, size);
    pages_mark_guard(pages.begin, size);
  }
}

void *guard_pages_allocate(size_t size, size_t alignment, block_state state, trace_id trace) {
  struct paged_place place;
  bool is_new;
  const size_t lead = max_size(alignment, PAGE_BYTES),
               room = round_up(max_size(size, 1), alignment);
  if (!is_chosen(size))
    return NULL;
  if (!paged_take(&guarded_zone, lead + room, &place, &is_new)) {
    stop_guarding("the addresses for guarded blocks of one size are used up");
    return NULL;
  }
  const bool is_left =
      options.guard_side == GUARD_LEFT || (options.guard_side == GUARD_RANDOM && next_random() % 2);
  const uintptr_t begin = is_left ? place.begin + lead : place.begin + place.size - room;
  const struct span pages = pages_of(begin, size);
  if ((uses_markers && is_new && !mark_through(place)) || !open_pages(pages))
    return NULL;
  __atomic_add_fetch(&live_blocks, 1, __ATOMIC_RELAXED);
  __atomic_add_fetch(&live_bytes, pages.end - pages.begin, __ATOMIC_RELAXED);

  const struct span canary = around(begin, size, CANARY_REACH);
  bytes_fill((void *)canary.begin, CANARY, begin - canary.begin);
  bytes_fill((void *)(begin + size), CANARY, canary.end - (begin + size));
  const struct span poison = around(begin, size, POISON_REACH);
  shadow_fill(poison.begin, poison.end - poison.begin, VPTRSAN_SHADOW_HEAP_REDZONE);
  shadow_allow(begin, size);
  return paged_publish(place, begin, size, state, trace);
}

uintptr_t guard_pages_find_damage(const struct block *block) {
  const struct span canary = around(block->begin, block->size, CANARY_REACH);
  for (uintptr_t at = block->begin + block->size; at < canary.end; at++)
    if (*(const uint8_t *)at != CANARY)
      return at;
  for (uintptr_t at = block->begin; at-- > canary.begin;)
    if (*(const uint8_t *)at != CANARY)
      return at;
  return 0;
}

static void make_reusable(struct paged_place place) {
  const struct span pages = pages_of(place.slot->begin, place.slot->size);
  shadow_fill(pages.begin, pages.end - pages.begin, 0);
}

void guard_pages_free(uintptr_t begin, trace_id trace) {
  struct paged_place place;
  paged_locate(&guarded_zone, begin, &place);
  struct paged_slot *slot = place.slot;
  ASSERT(slot->is_claimed && slot->begin == begin);
  const struct span pages = pages_of(begin, slot->size);
  if (slot->size >= PAGE_BYTES) /* The program may have protected some of its pages. */
    pages_commit(pages.begin, pages.end - pages.begin);
  /* The pages are about to be discarded. Keep the first word, because a vptr there is the only sign
   * of which class lived in the block. */
  if (slot->size >= sizeof(void *))
    slot->first_word = word_at(begin);
  __atomic_store_n(&slot->state, 0, __ATOMIC_RELEASE);
  ending_release(begin, slot->size, trace);
  shadow_fill(begin, min_size(slot->size, MB), VPTRSAN_SHADOW_HEAP_FREED);
  unwind_forget(begin, slot->size);
  close_pages(pages);
  __atomic_sub_fetch(&live_blocks, 1, __ATOMIC_RELAXED);
  __atomic_sub_fetch(&live_bytes, pages.end - pages.begin, __ATOMIC_RELAXED);
  paged_retire(&guarded_zone, place, QUARANTINE_BYTES, make_reusable);
}
