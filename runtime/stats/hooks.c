/* stats/hooks.c: keeps the allocation hooks, and calls them. */
#include "stats/hooks.h"
#include "arch/empty_function.h"
#include "base/options.h"
#include "leak/leak_check.h"
#include "stats/memory_limit.h"
#include "stats/statistics.h"

#pragma GCC visibility push(default)
#include <sanitizer/allocator_interface.h>
/* The header of LLVM 18 lacks this one. */
int __sanitizer_ignore_free_hook(
    const volatile void *ptr); // NOLINT(readability-redundant-declaration)
#pragma GCC visibility pop
#pragma weak __sanitizer_malloc_hook
#pragma weak __sanitizer_free_hook
#pragma weak __sanitizer_ignore_free_hook

enum { MAX_HOOKS = 8 };

static struct hooks hooks[MAX_HOOKS];
static int hook_count;
static bool may_keep;

int hooks_install(struct hooks pair) {
  const int index = __atomic_fetch_add(&hook_count, 1, __ATOMIC_RELAXED);
  if (index >= MAX_HOOKS)
    return 0;
  /* Other threads can already see this entry. The free hook is stored first, so that the pair never
   * sees a block's allocation and then misses its free. */
  __atomic_store_n(&hooks[index].on_free, pair.on_free, __ATOMIC_RELAXED);
  __atomic_store_n(&hooks[index].on_malloc, pair.on_malloc, __ATOMIC_RELEASE);
  heap_has_hooks = true;
  return index + 1;
}

/* UBSan's runtime defines empty hooks for the program to override. Installing those would slow
 * every malloc for nothing. */
static bool does_something(const void *hook) { return hook && !empty_function_is_at(hook); }

void hooks_start(void) {
  if (does_something(__sanitizer_malloc_hook) || does_something(__sanitizer_free_hook))
    hooks_install((struct hooks){__sanitizer_malloc_hook, __sanitizer_free_hook});
  may_keep = __sanitizer_ignore_free_hook;
  heap_has_hooks |= may_keep || memory_limit_is_set();
}

bool hooks_keep(const void *block) { return may_keep && __sanitizer_ignore_free_hook(block); }

void hooks_allocated(void *block, size_t size, trace_id trace) {
  if (statistics_are_kept)
    statistics_count(trace, size, false);
  for (int i = 0; i < hook_count && i < MAX_HOOKS; i++)
    if (hooks[i].on_malloc)
      hooks[i].on_malloc(block, size);
}

void hooks_freeing(const struct block *block) {
  for (int i = 0; i < hook_count && i < MAX_HOOKS; i++)
    if (hooks[i].on_free)
      hooks[i].on_free((void *)block->begin);
  if (statistics_are_kept)
    statistics_count(block->allocated, block->size, true);
}

void *hooks_allocate(size_t size, block_state state, bool fills, const struct frame_record *frame) {
  if (size > MAX_SMALL_SIZE || options.guard || memory_limit_is_set() || !cache_owner.cache)
    return NULL;
  const trace_id trace = depot_capture(frame, EVENT_ALLOCATE, 0);
  void *block = heap_allocate_small(size, leak_check_state(state), trace);
  if (block && fills)
    heap_fill_small(block, size);
  if (block)
    hooks_allocated(block, size, trace);
  return block;
}

bool hooks_free(void *pointer, block_state state, size_t size, const struct frame_record *frame) {
  size_t slot;
  if (!heap_find_small((uintptr_t)pointer, state, size, &slot))
    return false;
  if (hooks_keep(pointer))
    return true;
  const struct block block = slab_block(slab_of((uintptr_t)pointer), slot);
  const trace_id trace = depot_capture(frame, EVENT_FREE, 0);
  if (!slab_claim(slab_of(block.begin), slot, trace))
    return false;
  hooks_freeing(&block);
  heap_free_claimed(&block, trace);
  return true;
}
