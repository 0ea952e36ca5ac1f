/* entry/api/asan_interface.c: the calls of <sanitizer/asan_interface.h> that need the heap
 * library. */
#include "check/access.h"
#include "entry/linux/entries.h"
#include "objects/pools.h"
#include "vptrsan/vptrsan.h"

#pragma GCC visibility push(default)
#include <sanitizer/asan_interface.h>
#pragma GCC visibility pop

void __asan_poison_memory_region(void const volatile *addr, size_t size) {
  pools_release(POOL_POISON, (uintptr_t)addr, size, THIS_FRAME());
}
void __asan_unpoison_memory_region(void const volatile *addr, size_t size) {
  shadow_unpoison((uintptr_t)addr, size);
}

/* Poison that a dead frame left on the stack is none, and the oracle clears it. */
static uintptr_t first_poisoned(uintptr_t begin, size_t size, const struct frame_record *frame) {
  uintptr_t bad;
  while ((bad = shadow_first_bad(begin, size)) && access_classify(bad, frame) == KIND_NONE) {
  }
  return bad;
}

int __asan_address_is_poisoned(void const volatile *addr) {
  return first_poisoned((uintptr_t)addr, 1, THIS_FRAME()) != 0;
}
void *__asan_region_is_poisoned(void *beg, size_t size) {
  return (void *)first_poisoned((uintptr_t)beg, size, THIS_FRAME());
}
void __asan_describe_address(void *addr) { vptrsan_describe(addr); }

/* The report's stack starts at the caller, and a range that is clean gets none. */
void __asan_report_error(void *pc, void *bp, void *sp, void *addr, int is_write,
                         size_t access_size) {
  (void)pc, (void)bp, (void)sp;
  const struct caller caller = {THIS_FRAME(), NULL};
  if (first_poisoned((uintptr_t)addr, access_size, caller.frame))
    access_check_slow((uintptr_t)addr, access_size, is_write, 0, caller);
}

void __asan_print_accumulated_stats(void) { statistics_print_stacks(100, 10); }

void __asan_get_shadow_mapping(size_t *shadow_scale, size_t *shadow_offset) {
  *shadow_scale = VPTRSAN_SHADOW_SCALE;
  *shadow_offset = VPTRSAN_SHADOW_OFFSET;
}

/* Frames that are left without a return need no cleaning up. */
void __asan_handle_no_return(void) {}
