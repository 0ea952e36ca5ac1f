/* arch/signal_context.h: what a signal handler needs in order to repeat the system call that its
 * signal interrupted. `context` is always the third argument of a handler. Only os/linux uses this.
 */
#pragma once
#include "base/compiler.h"

enum { SYSTEM_CALL_ARGUMENTS = 6 };

struct system_call {
  long number, arguments[SYSTEM_CALL_ARGUMENTS];
  uint64_t mask; /* The signals that are blocked during the call. */
};

/* The state of the code that a signal interrupted. */
struct interrupted_code {
  uintptr_t pc, stack_pointer;
  long result; /* If the code has just made a system call, this is what it returned. */
  /* The result has replaced either the number, which is then -1, or else the first argument. */
  struct system_call call;
};

struct interrupted_code signal_context_read(const void *context);
/* Sets the result that the interrupted system call returns once the handler is done. */
void signal_context_set_result(void *context, long result);

/* For both of these, the 8 bytes before the pc must be readable. The first returns whether they end
 * in a system call. The second returns that call's number if the context shows enough to repeat it,
 * or else -1. */
bool signal_context_follows_system_call(uintptr_t pc);
long signal_context_guess_call_number(const void *context);

/* Sets the signal mask to `call->mask`, makes the call and returns its result. */
long signal_context_make_call(struct system_call *call);
/* If the signal interrupted signal_context_make_call before its call had succeeded, returns the
 * argument of that function. Otherwise returns null. */
struct system_call *signal_context_unfinished_call(const void *context);

/* The code that a handler returns to, for an action that is installed without libc. */
void signal_context_return(void);
