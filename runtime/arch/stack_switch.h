/* arch/stack_switch.h: calls a function on another stack, or so that it seems to have other
 * callers. Any thread or signal handler may use these. */
#pragma once
#include "base/compiler.h"

/* Runs `function` on the stack that ends at `stack_top`. An unwinder can still walk from there to
 * the original stack. */
void stack_switch(void *argument, void (*function)(void *argument), void *stack_top)
    CORE_API(stack_switch);
/* Runs `function` on the current stack, but makes an unwinder continue from it to the caller of the
 * function that owns `frame`. That frame may belong to a stopped thread. No exception may pass
 * through this call. */
void stack_switch_callers(void *argument, void (*function)(void *argument),
                          const struct frame_record *frame);
