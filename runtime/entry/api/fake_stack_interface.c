/* entry/api/fake_stack_interface.c: the calls of <sanitizer/asan_interface.h> by which a
 * conservative collector finds the locals that have moved to the fake stack. */
#include "stack/fake_stack.h"

#pragma GCC visibility push(default)
#include <sanitizer/asan_interface.h>
#pragma GCC visibility pop

/* A collector asks only once, perhaps before the thread has a fake stack. So this returns a handle
 * that is never null, and the next function finds a frame by its address alone. */
void *__asan_get_current_fake_stack(void) { return &fake_stack; }

/* A function's block on the real stack starts with the address of its fake frame, so a collector's
 * scan finds that address and passes it here. The result is the address of the block on the real
 * stack. */
void *__asan_addr_is_in_fake_stack(void *fake_stack, void *addr, void **beg, void **end) {
  const struct frame_header *header = fake_stack_live_frame((uintptr_t)addr);
  if (!fake_stack || !header)
    return NULL;
  if (beg)
    *beg = (void *)(header + 1);
  if (end)
    *end = (void *)((uintptr_t)header + header->frame->size);
  return (void *)header->owner;
}
