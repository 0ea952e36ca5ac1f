/* stats/hooks.h: shows each allocation and free to the program's allocation hooks and to the
 * statistics. Any thread may call in, and there are no locks. A hook is never removed. */
#pragma once
#include "heap/heap.h"

struct hooks {
  void (*on_malloc)(const volatile void *block, size_t size);
  void (*on_free)(const volatile void *block);
};

/* Installs __sanitizer_malloc_hook and __sanitizer_free_hook, if the program defines them. */
void hooks_start(void);
/* Adds a pair of hooks. Returns how many pairs there are now, or 0 if there is no room for it. */
int hooks_install(struct hooks pair);

/* These run the hooks: the first after an allocation, and the second while the block is still
 * intact. */
void hooks_allocated(void *block, size_t size, trace_id trace);
void hooks_freeing(const struct block *block);

/* Returns whether the program's __sanitizer_ignore_free_hook wants the block kept. */
bool hooks_keep(const void *block);

/* The fast paths of a heap that has hooks, as every fuzzer's does. Like the heap's own fast paths,
 * they may return null or false having done nothing, and the caller then takes the slow path. */
void *hooks_allocate(size_t size, block_state state, bool fills, const struct frame_record *frame);
bool hooks_free(void *pointer, block_state state, size_t size, const struct frame_record *frame);

/* These choose between the fast paths above and the heap's own. Without `fills`, the caller sets
 * the new block's contents. */
ALWAYS_INLINE void *hooks_allocate_fast(size_t size, block_state state, bool fills,
                                        const struct frame_record *frame) {
  if (unlikely(heap_has_hooks))
    return hooks_allocate(size, state, fills, frame);
  void *block = heap_allocate_fast(size, state, frame);
  if (fills && likely(block))
    heap_fill_small(block, size);
  return block;
}

ALWAYS_INLINE bool hooks_free_fast(void *pointer, block_state state, size_t size,
                                   const struct frame_record *frame) {
  return unlikely(heap_has_hooks) ? hooks_free(pointer, state, size, frame)
                                  : heap_free_fast((uintptr_t)pointer, state, size, frame);
}
