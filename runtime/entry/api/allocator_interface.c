/* entry/api/allocator_interface.c: the queries of <sanitizer/allocator_interface.h>. */
#include "entry/linux/entries.h"
#include "heap/heap.h"
#include "heap/quarantine.h"
#include "report/report.h"

#pragma GCC visibility push(default)
#include <sanitizer/allocator_interface.h>
#include <sanitizer/common_interface_defs.h>
#pragma GCC visibility pop

static bool find_live(const volatile void *p, struct block *block) {
  return heap_find((uintptr_t)p, block) && *block->state &&
         is_within((uintptr_t)p, block->begin, max_size(block->size, 1));
}

size_t __sanitizer_get_estimated_allocated_size(size_t size) { return size; }

int __sanitizer_get_ownership(const volatile void *p) {
  struct block block;
  return find_live(p, &block) && block.begin == (uintptr_t)p;
}

const void *__sanitizer_get_allocated_begin(const void *p) {
  struct block block;
  return find_live(p, &block) ? (const void *)block.begin : NULL;
}

size_t __sanitizer_get_allocated_size(const volatile void *p) {
  struct block block;
  return find_live(p, &block) ? block.size : 0;
}

size_t __sanitizer_get_allocated_size_fast(const volatile void *p) {
  return __sanitizer_get_allocated_size(p);
}

struct totals {
  size_t bytes, paged_bytes;
};

static void add_block(const struct block *block, void *context) {
  struct totals *totals = context;
  totals->bytes += block->size;
  totals->paged_bytes += slab_zone_holds(block->begin) ? 0 : round_up(block->size, PAGE_BYTES);
}

/* A walk of the heap, so that malloc need not keep count. */
static struct totals totals(void) {
  struct totals sum = {0};
  heap_for_each_live(add_block, &sum);
  return sum;
}

size_t __sanitizer_get_current_allocated_bytes(void) { return totals().bytes; }
size_t __sanitizer_get_heap_size(void) { return slab_footprint() + totals().paged_bytes; }
size_t __sanitizer_get_free_bytes(void) { return quarantine_bytes(); }
/* Pages that are given back leave the heap's size, so none is counted twice. */
size_t __sanitizer_get_unmapped_bytes(void) { return 0; }
void __sanitizer_purge_allocator(void) { quarantine_purge(); }

void __sanitizer_print_memory_profile(size_t top_percent, size_t max_number_of_contexts) {
  statistics_print_stacks(top_percent, max_number_of_contexts);
}

/* libFuzzer comes with a runtime that has its own definitions, so link flags divert its calls. */
EXPORT int __wrap___sanitizer_acquire_crash_state(void) { return report_acquire_crash_state(); }
