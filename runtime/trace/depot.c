/* trace/depot.c: stores each distinct event once. */
#include "trace/depot.h"
#include "base/bytes.h"
#include "os/pages.h"
#include "trace/unwind.h"
#include <assert.h>

/* Probes never wrap: they end in the spare entries after the table. */
enum { FIRST_INDEX_BITS = 11, SPARE_ENTRIES = 256, MAX_TRACES = TRACE_ID_MASK };
#define MAX_FRAMES (64 * MB)

static uint64_t first_index[1 + (1 << FIRST_INDEX_BITS) + SPARE_ENTRIES] = {64 - FIRST_INDEX_BITS};

struct depot depot = {(struct depot_index *)first_index, 16};

static struct storage {
  struct trace traces[MAX_TRACES + 1];
  uintptr_t frames[MAX_FRAMES];
} *storage;
static size_t trace_count, frame_count;

static size_t entries_in(const struct depot_index *index) {
  return (size_t)1 << (64 - index->shift);
}

static void index_add(struct depot_index *index, uint64_t hash, trace_id id) {
  const uint64_t entry = (hash & ~(uint64_t)TRACE_ID_MASK) | id;
  for (size_t at = hash >> index->shift; at < entries_in(index) + SPARE_ENTRIES - 1; at++) {
    uint64_t none = 0;
    if (__atomic_compare_exchange_n(&index->entries[at], &none, entry, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED))
      return;
  }
}

/* An event that another thread adds meanwhile may be missed, and is then stored a second time. The
 * old index stays mapped for its readers. */
static void index_grow(const struct depot_index *old) {
  const size_t bytes = sizeof *old + (4 * entries_in(old) + SPARE_ENTRIES) * sizeof old->entries[0];
  struct depot_index *index = pages_reserve(bytes, "recorded stacks");
  if (bytes >= 4 * HUGE_PAGE_BYTES) /* Probes land all over it. */
    pages_prefer_huge((uintptr_t)index, bytes);
  index->shift = old->shift - 2;
  for (size_t at = 0; at < entries_in(old) + SPARE_ENTRIES; at++)
    if (old->entries[at])
      index_add(index, old->entries[at], old->entries[at] & TRACE_ID_MASK);
  __atomic_store_n(&depot.index, index, __ATOMIC_RELEASE);
}

static trace_id store(const uintptr_t *frames, size_t walked, enum event event, uint32_t tag) {
  const size_t depth = min_size(walked, depot.depth);
  uint32_t thread = threads_number();
  uint64_t callers = HASH_MULTIPLIER;
  for (size_t i = 1; i < walked; i++)
    callers = depot_hash_frame(callers, frames[i]);
  for (;;) {
    const uint64_t hash =
        depot_hash_event(depot_hash_start(event, tag, thread), walked ? frames[0] : 0, callers);
    const trace_id known = depot_find(depot.index, hash);
    if (known || trace_count >= MAX_TRACES || frame_count + depth > MAX_FRAMES)
      return known;
    /* Endless new threads would fill the depot, so its second half is kept for new stacks. */
    if (trace_count > MAX_TRACES / 2 && thread != THREAD_UNKNOWN) {
      thread = THREAD_UNKNOWN;
      continue;
    }

    pages_reserve_once((void **)&storage, sizeof *storage, "recorded stacks");
    const size_t id = __atomic_add_fetch(&trace_count, 1, __ATOMIC_RELAXED);
    const size_t first = __atomic_fetch_add(&frame_count, depth, __ATOMIC_RELAXED);
    if (id > MAX_TRACES || first + depth > MAX_FRAMES)
      return 0;
    bytes_copy(&storage->frames[first], frames, depth * sizeof *frames);
    storage->traces[id] = (struct trace){&storage->frames[first], thread, tag, event, depth};
    struct depot_index *index = depot.index;
    index_add(index, hash, (trace_id)id);
    if (id == entries_in(index) / 2)
      index_grow(index);
    return (trace_id)id;
  }
}

KEEPS_REGISTERS trace_id depot_capture_slowly(const struct frame_link *frame, enum event event,
                                              uint32_t tag) {
  uintptr_t frames[TRACE_MAX_DEPTH];
  static_assert((TRACE_MAX_DEPTH - 1) % DEPOT_STRIDE == 0, "whole runs fit");
  const size_t runs = (depot.depth + DEPOT_STRIDE - 2) / DEPOT_STRIDE;
  const size_t walked = unwind_by_links(frame, frames, 1 + runs * DEPOT_STRIDE);
  return store(frames, walked, event, tag);
}

const struct trace *depot_get(trace_id id) { return id ? &storage->traces[id] : NULL; }

size_t depot_bytes(void) {
  return trace_count * sizeof(struct trace) + frame_count * sizeof(uintptr_t) +
         entries_in(depot.index) * sizeof(uint64_t);
}
