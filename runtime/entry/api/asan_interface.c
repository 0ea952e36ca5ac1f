/* entry/api/asan_interface.c: the functions of <sanitizer/asan_interface.h> that poison memory or
 * ask about poison. */
#include "check/access.h"
#include "containers/spare_capacity.h"
#include "heap/heap.h"
#include "objects/pools.h"
#include "stats/statistics.h"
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

/* Programs ask about every byte of a container, and most need no more than a look at the shadow. */
static bool is_surely_poisoned(uintptr_t address) {
  const uint8_t own = shadow_code(*shadow_of(address));
  const uint8_t code = own < GRANULE ? shadow_code(*shadow_of(address + GRANULE)) : own;
  return heap_owns(address) &&
         (shadow_is_programs_poison(code) ||
          (code < GRANULE && shadow_has_annotations && !spare_capacity_has_owner(address)));
}

/* Returns the first poisoned byte of a range, or 0. Stale poison on a stack does not count:
 * access_classify clears it, and the loop goes on. */
static uintptr_t first_poisoned(uintptr_t begin, size_t size, const struct frame_record *frame) {
  uintptr_t bad;
  while ((bad = shadow_first_bad(begin, size)) && !is_surely_poisoned(bad) &&
         access_classify(bad, frame) == KIND_NONE) {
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

/* Unlike AddressSanitizer's, this ignores the given registers and starts the stack at its caller.
 */
void __asan_report_error(void *pc, void *bp, void *sp, void *addr, int is_write,
                         size_t access_size) {
  (void)pc, (void)bp, (void)sp;
  const struct caller caller = {THIS_FRAME(), NULL};
  if (first_poisoned((uintptr_t)addr, access_size, caller.frame))
    access_check_slow((uintptr_t)addr, access_size, is_write, 0, caller);
  else
    access_report(&(struct fault){.kind = KIND_USE_AFTER_POISON,
                                  .asan_kind = "unknown-crash",
                                  .sentence = "The program has reported this access itself.",
                                  .address = (uintptr_t)addr,
                                  .access = (uintptr_t)addr,
                                  .size = access_size,
                                  .is_write = is_write,
                                  .frame = caller.frame});
}

int __asan_update_allocation_context(void *addr) {
  struct block block;
  if (!heap_find((uintptr_t)addr, &block) || !*block.state)
    return 0;
  heap_replace_trace(&block, depot_capture(THIS_FRAME(), EVENT_ALLOCATE, 0));
  return 1;
}

void __asan_print_accumulated_stats(void) { statistics_print_stacks(100, 10); }

void __asan_get_shadow_mapping(size_t *shadow_scale, size_t *shadow_offset) {
  *shadow_scale = VPTRSAN_SHADOW_SCALE;
  *shadow_offset = VPTRSAN_SHADOW_OFFSET;
}

/* The runtime recognises the stale poison of abandoned frames by itself, so this has nothing to do.
 */
void __asan_handle_no_return(void) {}
