/* entry/linux/contexts.c: intercepts makecontext, to clear the stack that a new fiber is given. */
#include "entry/linux/intercept.h"
#include "stack/frames.h"
#include <ucontext.h>

/* An earlier fiber on this stack may have been dropped in the middle of a call, with its frames
 * still poisoned. The tail call passes on the fiber's own arguments, however many there are. */
INTERCEPT(void, makecontext,
          (ucontext_t * context, void (*function)(void), int count, long a, long b, long c)) {
  frames_clear_stale_range((uintptr_t)context->uc_stack.ss_sp, context->uc_stack.ss_size);
  TAIL_CALL REAL(makecontext)(context, function, count, a, b, c);
}
