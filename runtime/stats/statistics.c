/* stats/statistics.c: counts allocations, and prints what the heap holds. */
#include "stats/statistics.h"
#include "base/options.h"
#include "heap/heap.h"
#include "heap/quarantine.h"
#include "os/clock.h"
#include "os/process.h"
#include "report/fault.h"
#include "report/leaks.h"
#include "report/print.h"
#include "stats/profile.h"
#include "stats/tallies.h"

enum { SIZE_STEPS = 48, CLASSES_SHOWN = 30, BAR_WIDTH = 40 };

static struct {
  size_t allocations, frees, live_bytes, peak_bytes;
  size_t by_size[SIZE_STEPS];
} counts;
static uint64_t start_ms;
bool statistics_are_kept;

static uint64_t now_ms(void) { return (uint64_t)clock_now_ns() / NS_PER_MS; }

void statistics_start(void) {
  statistics_are_kept =
      report_start_noting_allocators() || options.print_stats || options.heap_profile.text[0];
  heap_has_hooks |= statistics_are_kept;
  start_ms = options.print_stats ? now_ms() : 0;
  profile_start();
}

static size_t add(size_t *counter, size_t amount) {
  return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

void statistics_count(trace_id allocation, size_t size, bool is_freed) {
  if (!is_freed)
    report_note_allocator(allocation);
  if (options.heap_profile.text[0])
    profile_count(allocation, size, is_freed);
  if (!options.print_stats)
    return;
  add(is_freed ? &counts.frees : &counts.allocations, 1);
  const size_t live = add(&counts.live_bytes, is_freed ? -size : size);
  if (is_freed)
    return;
  add(&counts.by_size[max_size(log2_ceil(size), 4)], 1);
  for (size_t peak = counts.peak_bytes;
       live > peak && !__atomic_compare_exchange_n(&counts.peak_bytes, &peak, live, true,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
  }
}

struct totals {
  size_t bytes, paged_bytes;
};

static void add_block(const struct block *block, void *context) {
  struct totals *totals = context;
  totals->bytes += block->size;
  totals->paged_bytes += slab_zone_holds(block->begin) ? 0 : round_up(block->size, PAGE_BYTES);
}

static struct totals totals(void) {
  struct totals sum = {0};
  heap_for_each_live(add_block, &sum);
  return sum;
}

size_t statistics_live_bytes(void) { return totals().bytes; }
size_t statistics_heap_bytes(void) { return slab_footprint() + totals().paged_bytes; }

static void print_sizes(struct text *out) {
  size_t most = 1;
  for (size_t step = 0; step < SIZE_STEPS; step++)
    most = max_size(most, counts.by_size[step]);
  text_add(out, "  Allocations by size:\n");
  for (size_t step = 0; step < SIZE_STEPS; step++)
    if (counts.by_size[step])
      text_add(out, "    up to %10zu B %12zu  %.*s\n", (size_t)1 << step, counts.by_size[step],
               (int)(counts.by_size[step] * BAR_WIDTH / most),
               "########################################");
}

static void print_statistics(void *unused) {
  (void)unused;
  struct text *out = print_buffer();
  const uint64_t elapsed = max_size(now_ms() - start_ms, 1);
  const size_t heap = max_size(statistics_heap_bytes(), counts.live_bytes);
  text_add(out, "==%ld==VptrSanitizer: heap statistics\n", process_id());
  text_add(out, "  %zu allocations and %zu frees in %lu ms: %lu allocations per second\n",
           counts.allocations, counts.frees, elapsed, counts.allocations * 1000 / elapsed);
  text_add(out, "  Peak: %zu bytes. Live now: %zu bytes.\n", counts.peak_bytes, counts.live_bytes);
  text_add(out,
           "  Overhead: %zu bytes in the heap (%zu of them quarantined), %zu of shadow, %zu of "
           "stacks.\n",
           heap - counts.live_bytes, quarantine_bytes(), heap / GRANULE, depot_bytes());
  print_sizes(out);
  struct tallies *t = tallies_by_class(false);
  text_add(out, "  Live polymorphic objects in the heap, by class:%s\n", t->used ? "" : " none");
  for (const struct tally *tally = t->records;
       tally < t->records + min_size(t->used, CLASSES_SHOWN); tally++) {
    text_add(out, "    %10zu objects %12zu B  ", tally->count, tally->bytes);
    report_add_class_name(out, tally->sample);
    text_add(out, "\n");
  }
  tallies_free(t);
}

void statistics_finish(void) {
  static long finished_process; /* A signal may arrive while the program exits. */
  if (__atomic_exchange_n(&finished_process, process_id(), __ATOMIC_RELAXED) == process_id())
    return;
  if (options.print_stats)
    report_exclusively(print_statistics, NULL);
  if (options.heap_profile.text[0])
    profile_write();
}

static void print_stacks(void *context) {
  const size_t *limits = context;
  struct tallies *t = tallies_by_stack();
  text_add(print_buffer(), "Live heap: %zu bytes. The largest holders:\n", t->bytes);
  size_t shown = 0;
  for (size_t i = 0; i < min_size(t->used, limits[1]) && shown * 100 < t->bytes * limits[0];
       shown += t->records[i++].bytes) {
    const struct trace *trace = depot_get((trace_id)t->records[i].key);
    text_add(print_buffer(), "%zu byte(s) in %zu allocation(s) from:\n", t->records[i].bytes,
             t->records[i].count);
    print_stack(trace ? trace->frames : NULL, trace ? trace->depth : 0);
  }
  tallies_free(t);
}

void statistics_print_stacks(size_t top_percent, size_t max_stacks) {
  report_exclusively(print_stacks, (size_t[]){top_percent, max_stacks});
}
