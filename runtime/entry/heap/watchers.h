/* entry/heap/watchers.h: shows each allocation and release to the hooks and the statistics. */
#pragma once
#include "heap/heap.h"

void watchers_start(void);
void watchers_allocated(void *block, size_t size, trace_id trace);
void watchers_freeing(const struct block *block);

/* The fast paths of a watched heap, as every fuzzer's is. Like the unwatched ones, they may return
 * null or false having done nothing. */
void *watchers_allocate(size_t size, block_state state, const struct frame_link *frame);
bool watchers_release(void *pointer, block_state state, size_t size,
                      const struct frame_link *frame);

ALWAYS_INLINE void *allocate_quickly(size_t size, block_state state,
                                     const struct frame_link *frame) {
  return unlikely(heap_is_watched) ? watchers_allocate(size, state, frame)
                                   : heap_allocate_quickly(size, state, frame);
}

ALWAYS_INLINE bool release_quickly(void *pointer, block_state state, size_t size,
                                   const struct frame_link *frame) {
  return unlikely(heap_is_watched) ? watchers_release(pointer, state, size, frame)
                                   : heap_free_quickly((uintptr_t)pointer, state, size, frame);
}
