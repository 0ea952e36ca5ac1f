/* entry/api/allocator_interface.c: the functions of <sanitizer/allocator_interface.h>. */
#include "check/allocation.h"
#include "heap/heap.h"
#include "heap/quarantine.h"
#include "report/report.h"
#include "stats/hooks.h"
#include "stats/statistics.h"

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
  return find_live(p, &block)
             ? block.size
             : check_size_of((const void *)p, "__sanitizer_get_allocated_size", THIS_FRAME());
}

size_t __sanitizer_get_allocated_size_fast(const volatile void *p) {
  return __sanitizer_get_allocated_size(p);
}

size_t __sanitizer_get_current_allocated_bytes(void) { return statistics_live_bytes(); }
size_t __sanitizer_get_heap_size(void) { return statistics_heap_bytes(); }
size_t __sanitizer_get_free_bytes(void) { return quarantine_bytes(); }
/* Pages that the heap gives back no longer count in its size, so this is 0 and none is counted
 * twice. */
size_t __sanitizer_get_unmapped_bytes(void) { return 0; }
void __sanitizer_purge_allocator(void) { quarantine_purge(); }

void __sanitizer_print_memory_profile(size_t top_percent, size_t max_number_of_contexts) {
  statistics_print_stacks(top_percent, max_number_of_contexts);
}

int __sanitizer_install_malloc_and_free_hooks(void (*malloc_hook)(const volatile void *, size_t),
                                              void (*free_hook)(const volatile void *)) {
  return malloc_hook && free_hook ? hooks_install((struct hooks){malloc_hook, free_hook}) : 0;
}

/* libFuzzer comes with a runtime that defines the next two functions too, so the link flags divert
 * its calls to these `__wrap_` names. */
EXPORT int __wrap___sanitizer_acquire_crash_state(void) { return report_acquire_crash_state(); }
EXPORT __typeof__(__sanitizer_install_malloc_and_free_hooks)
    __wrap___sanitizer_install_malloc_and_free_hooks
    __attribute__((alias("__sanitizer_install_malloc_and_free_hooks")));
