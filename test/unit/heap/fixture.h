/* Starts the allocator, and calls it as the entry points do. */
#pragma once
#include "base/options.h"
#include "heap/heap.h"
#include "random.h"
#include "unit.h"

static void ignore_first_use(void) {}

static inline void start_heap(const char *pairs, size_t quarantine_budget) {
  TEXT_ON_STACK(error, 256);
  options_set_defaults(&options);
  if (!options_parse(&options, slice_of(pairs), false, &error))
    fail_msg("%s", error.data);
  shadow_map();
  heap_reserve();
  cache_start(ignore_first_use);
  heap_start();
  heap_set_quarantine(quarantine_budget);
}

static inline uintptr_t allocate(size_t size, size_t alignment, block_state state) {
  void *block = alignment || heap_has_hooks ? NULL : heap_allocate_fast(size, state, THIS_FRAME());
  if (!block)
    block = heap_allocate(size, alignment, state, depot_capture(THIS_FRAME(), EVENT_ALLOCATE, 0),
                          &(bool){false});
  assert_non_null(block);
  return (uintptr_t)block;
}

static inline struct block block_at(uintptr_t address) {
  struct block block;
  assert_true(heap_find(address, &block));
  return block;
}

static inline void release(uintptr_t begin) {
  const struct block block = block_at(begin);
  if (heap_has_hooks || !heap_free_fast(begin, *block.state, block.size, THIS_FRAME()))
    heap_free(&block, depot_capture(THIS_FRAME(), EVENT_FREE, 0));
}

/* Returns whether the shadow or a guard page stops a checked access. */
static inline bool is_stopped(uintptr_t address) {
  return shadow_first_bad(address, 1) || !pages_are_readable(round_down(address, GRANULE));
}
