/* arch/stack_switch.h: calls a function with a stack, or with callers, other than the present ones.
 */
#pragma once
#include "base/compiler.h"

/* Runs `function` on another stack. Unwinders find their way back. */
void stack_switch(void *argument, void (*function)(void *argument), void *stack_top)
    CORE_API(stack_switch);
/* Runs `function` on this stack, but an unwinder goes on from it to the caller of `frame`'s owner.
 * That frame may be a stopped thread's. No exception may pass. */
void stack_switch_callers(void *argument, void (*function)(void *argument),
                          const struct frame_record *frame);
