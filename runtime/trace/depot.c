/* trace/depot.c: stores each distinct event once. */
#include "trace/depot.h"
#include "base/bytes.h"
#include "os/pages.h"
#include "trace/unwind.h"
#include <assert.h>

/* Probes never wrap: they end in the spare entries after the table. */
enum { FIRST_ENTRIES = 2048, SPARE_ENTRIES = 256, MAX_TRACES = TRACE_ID_MASK };
#define MAX_FRAMES (64 * MB)

static uint64_t first_index[1 + FIRST_ENTRIES + SPARE_ENTRIES] = {FIRST_ENTRIES - 1};

struct depot depot = {(struct depot_index *)first_index, 16};

static struct storage {
  struct trace traces[MAX_TRACES + 1];
  uintptr_t frames[MAX_FRAMES];
} *storage;
static size_t trace_count, frame_count;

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

/* An event that another thread adds meanwhile may be missed, and is then stored a second time. The
 * old index stays mapped for its readers. */
static void index_grow(const struct depot_index *old, size_t entries) {
  const size_t bytes = sizeof *old + (entries + SPARE_ENTRIES) * sizeof old->entries[0];
  struct depot_index *index = pages_reserve(bytes, "recorded stacks");
  if (bytes >= 2 * HUGE_PAGE_BYTES) /* Probes land all over it. */
    pages_prefer_huge((uintptr_t)index, bytes);
  index->mask = entries - 1;
  for (size_t at = 0; at < entries_in(old) + SPARE_ENTRIES; at++)
    if (old->entries[at])
      index_add(index, old->entries[at], old->entries[at] & TRACE_ID_MASK);
  if (entries > entries_in(depot.index))
    __atomic_store_n(&depot.index, index, __ATOMIC_RELEASE);
}

/* Its trace's frames are null until they have been stored. */
struct sighting {
  struct trace trace;
  uintptr_t frames[TRACE_MAX_DEPTH];
  uint64_t callers;
};

static uint64_t hash_for(const struct sighting *seen, uint32_t thread) {
  return depot_hash_event(seen->trace.event, seen->trace.tag, threads_salt(thread), seen->frames[0],
                          seen->callers);
}

static trace_id store(struct sighting *seen, uint32_t thread) {
  const uint64_t hash = hash_for(seen, thread);
  const trace_id known = depot_find(depot.index, hash);
  const size_t depth = seen->trace.frames ? 0 : seen->trace.depth;
  if (known || trace_count >= MAX_TRACES || frame_count + depth > MAX_FRAMES)
    return known;

  pages_reserve_once((void **)&storage, sizeof *storage, "recorded stacks");
  const size_t id = __atomic_add_fetch(&trace_count, 1, __ATOMIC_RELAXED);
  const size_t first = __atomic_fetch_add(&frame_count, depth, __ATOMIC_RELAXED);
  if (id > MAX_TRACES || first + depth > MAX_FRAMES)
    return 0;
  if (!seen->trace.frames) {
    bytes_copy(&storage->frames[first], seen->frames, depth * sizeof *seen->frames);
    seen->trace.frames = &storage->frames[first];
  }
  seen->trace.thread = thread;
  storage->traces[id] = seen->trace;
  struct depot_index *index = depot.index;
  index_add(index, hash, (trace_id)id);
  /* If the thread that is growing it stalls, a later one makes up for that. */
  if (is_power_of_two(id) && id >= entries_in(index) / 2)
    index_grow(index, 8 * id);
  return (trace_id)id;
}

/* Threads come and go, so they share the frames of an entry that has no thread. They would still
 * fill the depot, so its second half is kept for such entries. */
static trace_id store_for_thread(struct sighting *seen, uint32_t thread) {
  const trace_id known = depot_find(depot.index, hash_for(seen, thread));
  const trace_id common = known ? 0 : store(seen, THREAD_UNKNOWN);
  if (!common || trace_count > MAX_TRACES / 2)
    return known | common;
  seen->trace = *depot_get(common);
  return store(seen, thread);
}

/* Fills in the frames and their hash, and returns how many there are. */
static size_t walk(const struct frame_link *frame, struct sighting *seen) {
  static_assert((TRACE_MAX_DEPTH - 1) % DEPOT_STRIDE == 0, "whole runs fit");
  const size_t runs = (max_size(depot.depth, 2) + DEPOT_STRIDE - 2) / DEPOT_STRIDE;
  seen->frames[0] = 0;
  const size_t walked = unwind_by_links(frame, seen->frames, 1 + runs * DEPOT_STRIDE);
  seen->callers = DEPOT_NO_CALLERS;
  for (size_t i = 1; i < walked; i++)
    seen->callers = depot_hash_frame(seen->callers, seen->frames[i]);
  return walked;
}

KEEPS_REGISTERS uint64_t depot_hash_callers_slowly(const struct frame_link *frame) {
  struct sighting seen;
  walk(frame, &seen);
  return seen.callers;
}

KEEPS_REGISTERS trace_id depot_capture_slowly(const struct frame_link *frame, enum event event,
                                              uint32_t tag) {
  struct sighting seen;
  const size_t depth = min_size(walk(frame, &seen), depot.depth);
  seen.trace = (struct trace){.tag = tag, .event = event, .depth = depth};
  const uint32_t thread = threads_number();
  return thread ? store_for_thread(&seen, thread) : store(&seen, 0);
}

const struct trace *depot_get(trace_id id) { return id ? &storage->traces[id] : NULL; }

size_t depot_bytes(void) {
  return trace_count * sizeof(struct trace) + frame_count * sizeof(uintptr_t) +
         entries_in(depot.index) * sizeof(uint64_t);
}
