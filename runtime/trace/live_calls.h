/* trace/live_calls.h: what the unwind tables say of the calls that this thread is in. Each answer
 * takes microseconds, and there is none unless the program was running on the thread's own stack.
 */
#pragma once
#include "base/compiler.h"

struct live_call {
  uintptr_t pc;   /* Where it will resume. */
  uintptr_t link; /* Its frame pointer, if it keeps one. */
};

/* The call whose frame holds `address`. `entry` is the frame of the runtime's entry point. */
bool live_calls_holding(uintptr_t address, const struct frame_link *entry, struct live_call *call)
    CORE_API(live_calls_holding);

/* All that a caller can count on when its callee returns. */
struct caller_state {
  uintptr_t stack_pointer;
  uintptr_t registers[6];
};

/* The state of whoever made the innermost call of `function`. Without one, `*state` is untouched.
 */
void live_calls_caller_of(uintptr_t function, struct caller_state *state)
    CORE_API(live_calls_caller_of);

/* Like threads_runs_on_own_stack. On the main thread, it also finds a fiber that was not noted. */
bool live_calls_are_threads_own(void) CORE_API(live_calls_are_threads_own);
