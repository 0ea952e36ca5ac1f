/* entry/api/fiber_interface.c: the fiber annotations of <sanitizer/common_interface_defs.h>. The
 * stack checks work across fiber switches without them, so they only keep what they must give back
 * to the caller. */
#include "os/threads.h"

#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>
#pragma GCC visibility pop

static THREAD_LOCAL struct fiber_stack {
  const void *bottom;
  size_t size;
} current_fiber, next_fiber;

void __sanitizer_start_switch_fiber(void **fake_stack_save, const void *bottom, size_t size) {
  if (fake_stack_save)
    *fake_stack_save = NULL;
  if (!current_fiber.size && threads_stack_holds((uintptr_t)THIS_FRAME()))
    current_fiber = (struct fiber_stack){(const void *)this_thread.stack_low,
                                         this_thread.stack_top - this_thread.stack_low};
  next_fiber = (struct fiber_stack){bottom, size};
}

void __sanitizer_finish_switch_fiber(void *fake_stack_save, const void **bottom_old,
                                     size_t *size_old) {
  (void)fake_stack_save;
  if (bottom_old)
    *bottom_old = current_fiber.bottom;
  if (size_old)
    *size_old = current_fiber.size;
  current_fiber = next_fiber;
}
