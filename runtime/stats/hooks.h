/* stats/hooks.h: shows each allocation and release to the hooks and the statistics. */
#pragma once
#include "heap/heap.h"

void hooks_start(void);
void hooks_allocated(void *block, size_t size, trace_id trace);
void hooks_freeing(const struct block *block);

/* The fast paths of a watched heap, as every fuzzer's is. Like the unwatched ones, they may return
 * null or false having done nothing. */
void *hooks_allocate(size_t size, block_state state, const struct frame_record *frame);
bool hooks_release(void *pointer, block_state state, size_t size, const struct frame_record *frame);

ALWAYS_INLINE void *allocate_fast(size_t size, block_state state,
                                  const struct frame_record *frame) {
  return unlikely(heap_has_hooks) ? hooks_allocate(size, state, frame)
                                  : heap_allocate_fast(size, state, frame);
}

ALWAYS_INLINE bool release_fast(void *pointer, block_state state, size_t size,
                                const struct frame_record *frame) {
  return unlikely(heap_has_hooks) ? hooks_release(pointer, state, size, frame)
                                  : heap_free_fast((uintptr_t)pointer, state, size, frame);
}
