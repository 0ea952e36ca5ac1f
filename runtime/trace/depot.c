/* trace/depot.c: stores each distinct event once. */
#include "trace/depot.h"
#include "arch/bytes.h"
#include "os/output.h"
#include "os/pages.h"
#include "trace/unwind.h"
#include <assert.h>

/* A probe never wraps around: it ends in the spare entries after the table. */
enum { FIRST_ENTRIES = 2048, SPARE_ENTRIES = 256, MAX_TRACES = DEPOT_OVERLAPPED - 1 };
#define MAX_FRAMES (128 * MB)
/* These are counts of distinct stacks. From FOLDS_FROM on, recursion is folded. From CUTS_FROM on,
 * stacks are cut to FIRST_CUT_DEPTH frames, and each further CUT_STEP halves that. */
enum { FOLDS_FROM = 1 << 17, CUTS_FROM = 1 << 20, CUT_STEP = 1 << 18, FIRST_CUT_DEPTH = 8 };
/* An alias is an entry of the index that leads from a whole stack to its shortened form. */
enum { MAX_ALIASES = 1 << 19 };

static uint64_t first_index[1 + FIRST_ENTRIES + SPARE_ENTRIES] = {FIRST_ENTRIES - 1};

struct depot depot = {.index = (struct depot_index *)first_index,
                      .depth = 16,
                      .object_depth = 16,
                      .shortens_locals = true};

/* depot.traces points to this. */
struct storage {
  struct trace traces[TRACE_ID_MASK + 1];
  uintptr_t frames[MAX_FRAMES];
};
static size_t trace_count, frame_count, stack_count, alias_count, entry_count;

static size_t count_of(const size_t *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }
static size_t count_up(size_t *counter, size_t amount) {
  return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

static size_t entries_in(const struct depot_index *index) { return index->mask + 1; }

static void index_add(struct depot_index *index, uint64_t hash, trace_id id) {
  const uint64_t entry = (hash & ~(uint64_t)TRACE_ID_MASK) | id;
  for (size_t at = depot_position(index, hash); at < entries_in(index) + SPARE_ENTRIES - 1; at++) {
    uint64_t none = 0;
    if (__atomic_compare_exchange_n(&index->entries[at], &none, entry, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED))
      return;
  }
}

/* Replaces the index with a larger one. An event that another thread adds meanwhile may be missed,
 * and is then stored a second time. The old index stays mapped, because threads may still be
 * reading it. */
static void index_grow(const struct depot_index *old, size_t entries) {
  const size_t bytes = sizeof *old + (entries + SPARE_ENTRIES) * sizeof old->entries[0];
  struct depot_index *index = pages_reserve(bytes, "recorded stacks");
  if (bytes >= 2 * HUGE_PAGE_BYTES) /* Huge pages help, because probes land all over the index. */
    pages_prefer_huge((uintptr_t)index, bytes);
  index->mask = entries - 1;
  for (size_t at = 0; at < entries_in(old) + SPARE_ENTRIES; at++) {
    const uint64_t entry = __atomic_load_n(&old->entries[at], __ATOMIC_ACQUIRE);
    if (entry)
      index_add(index, entry, entry & TRACE_ID_MASK);
  }
  if (entries > entries_in(depot_current_index()))
    __atomic_store_n(&depot.index, index, __ATOMIC_RELEASE);
}

static void publish(uint64_t hash, trace_id id) {
  struct depot_index *index = depot_current_index();
  index_add(index, hash, id);
  const size_t count = count_up(&entry_count, 1);
  /* Try at each power of two, so that a later thread grows the index if an earlier one stalls. */
  if (is_power_of_two(count) && count >= entries_in(index) / 2)
    index_grow(index, 8 * count);
}

/* An event that is being captured. `trace.frames` is null until the frames have been stored. */
struct capture {
  struct trace trace;
  uintptr_t frames[TRACE_MAX_DEPTH];
  uint64_t callers;
};

static uint64_t hash_for(const struct capture *captured, uint32_t thread) {
  return depot_hash_event(captured->trace.event, captured->trace.tag, threads_salt(thread),
                          captured->frames[0], captured->callers);
}

static trace_id store(struct capture *captured, uint32_t thread) {
  const uint64_t hash = hash_for(captured, thread);
  const trace_id known = depot_find(depot_current_index(), hash);
  if (known)
    return known;
  const size_t depth = captured->trace.frames ? 0 : captured->trace.depth;
  const size_t id = count_up(&trace_count, 1);
  const size_t end = count_up(&frame_count, id > MAX_TRACES ? 0 : depth);
  if (id > MAX_TRACES || end > MAX_FRAMES) {
    static bool has_told;
    output_unchecked(&has_told,
                     "the table of recorded stacks is full, so new events have no history.");
    return 0;
  }
  struct storage *all = pages_reserve_once((void **)&depot.traces, sizeof *all, "recorded stacks");
  if (!captured->trace.frames) {
    bytes_copy(&all->frames[end - depth], captured->frames, depth * sizeof *captured->frames);
    captured->trace.frames = &all->frames[end - depth];
    count_up(&stack_count, 1);
  }
  captured->trace.thread = thread;
  all->traces[id] = captured->trace;
  publish(hash, (trace_id)id);
  return (trace_id)id;
}

/* Stores an event of a thread other than the main one. Threads may be very many, so each shares the
 * frames of an entry that names no thread. Once the depot is half full, only those shared entries
 * are added. */
static trace_id store_for_thread(struct capture *captured, uint32_t thread) {
  const trace_id known = depot_find(depot_current_index(), hash_for(captured, thread));
  const trace_id common = known ? 0 : store(captured, THREAD_UNKNOWN);
  if (!common || count_of(&trace_count) > MAX_TRACES / 2)
    return known | common;
  captured->trace = *depot_get(common);
  return store(captured, thread);
}

static void hash_callers(struct capture *captured, size_t depth) {
  captured->callers = DEPOT_NO_CALLERS;
  for (size_t i = 1; i < depth; i++)
    captured->callers = depot_hash_frame(captured->callers, captured->frames[i]);
}

/* Drops each frame that repeats an inner one. Returns how many are left. */
static size_t fold_recursion(uintptr_t *frames, size_t depth) {
  size_t kept = 0;
  uint64_t filter = 0; /* This has a bit for each frame that is kept, which saves most searches. */
  for (size_t i = 0; i < depth; i++) {
    const uint64_t bit = (uint64_t)1 << (frames[i] * HASH_MULTIPLIER >> 58);
    size_t earlier = filter & bit ? 0 : kept;
    while (earlier < kept && frames[earlier] != frames[i])
      earlier++;
    filter |= bit;
    if (earlier == kept)
      frames[kept++] = frames[i];
  }
  return kept;
}

static void shorten(struct capture *captured, size_t stacks) {
  size_t depth = fold_recursion(captured->frames, captured->trace.depth);
  if (stacks >= CUTS_FROM) {
    static bool has_told;
    output_unchecked(&has_told,
                     "%d distinct stacks have been recorded. New ones keep at most %d "
                     "frames, so a suppression that names an outer frame may not match.",
                     CUTS_FROM, FIRST_CUT_DEPTH);
    depth = min_size(depth, FIRST_CUT_DEPTH >> min_size((stacks - CUTS_FROM) / CUT_STEP, 3));
  }
  if (depth < captured->trace.depth) {
    captured->trace.depth = depth;
    hash_callers(captured, depth);
    /* No whole stack may have the same hash as a shortened one. */
    captured->callers = ~captured->callers;
  }
}

/* Fills in the frames and their hash, and returns how many there are. */
static size_t walk(const struct frame_record *frame, struct depot_reach reach,
                   struct capture *captured) {
  static_assert((TRACE_MAX_DEPTH - 1) % DEPOT_STRIDE == 0, "whole runs fit");
  const size_t runs = (max_size(reach.depth, 2) + DEPOT_STRIDE - 2) / DEPOT_STRIDE;
  const size_t most =
      reach.last == UINTPTR_MAX ? 1 + runs * DEPOT_STRIDE : max_size(reach.depth, 1);
  captured->frames[0] = 0;
  const size_t walked = unwind_by_frame_pointers(frame, reach.last, captured->frames, most);
  hash_callers(captured, walked);
  return walked;
}

KEEPS_REGISTERS uint64_t depot_hash_callers_slow(const struct frame_record *frame, size_t depth) {
  struct capture captured;
  walk(frame, (struct depot_reach){depth, UINTPTR_MAX}, &captured);
  return captured.callers;
}

KEEPS_REGISTERS trace_id depot_capture_slow(const struct frame_record *frame,
                                            struct depot_reach reach, enum event event,
                                            uint32_t tag) {
  struct capture captured;
  const size_t depth = min_size(walk(frame, reach, &captured), reach.depth);
  captured.trace = (struct trace){.tag = tag, .event = event, .depth = depth};
  const uint32_t thread = threads_number();
  const uint64_t whole = hash_for(&captured, thread);
  const size_t stacks = count_of(&stack_count);
  if (stacks >= FOLDS_FROM)
    shorten(&captured, stacks);
  const trace_id id = thread ? store_for_thread(&captured, thread) : store(&captured, 0);
  if (id && count_of(&alias_count) < MAX_ALIASES && !depot_find(depot_current_index(), whole)) {
    count_up(&alias_count, 1);
    publish(whole, id);
  }
  return id;
}

size_t depot_bytes(void) {
  return min_size(count_of(&trace_count), MAX_TRACES) * sizeof(struct trace) +
         min_size(count_of(&frame_count), MAX_FRAMES) * sizeof(uintptr_t) +
         entries_in(depot_current_index()) * sizeof(uint64_t);
}
