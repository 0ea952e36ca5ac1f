/* trace/live_calls.h: uses the unwind tables to find the calls that a thread is in. Each answer
 * takes microseconds. There is no answer unless the program was running on the thread's own
 * stack. */
#pragma once
#include "arch/cpu.h"
#include "os/threads.h"

struct live_call {
  uintptr_t pc;            /* Where the call will resume. */
  uintptr_t frame_pointer; /* The call's frame pointer, if it keeps one. */
};

/* Finds the call whose frame holds `address`. `entry` is the frame of the runtime's entry point. */
bool live_calls_holding(uintptr_t address, const struct frame_record *entry, struct live_call *call)
    CORE_API(live_calls_holding);

/* Returns whether an unbroken chain of calls leads from `entry` to the base of this thread's stack.
 * If so, no live frame lies below `entry`. A fiber that runs in a local array has no such chain. */
bool live_calls_run_on_thread_stack(const struct frame_record *entry)
    CORE_API(live_calls_run_on_thread_stack);

/* The state that a caller can rely on when its callee returns. */
struct caller_state {
  uintptr_t stack_pointer;
  uintptr_t registers[CPU_SAVED_REGISTERS];
};

/* The next two functions survive wrong unwind tables by handling faults themselves. So all other
 * threads must be stopped. */

/* Finds the state of the caller of this thread's innermost call of `function`. If there is no such
 * call, `*state` is unchanged. */
void live_calls_caller_of(uintptr_t function, struct caller_state *state)
    CORE_API(live_calls_caller_of);

/* Returns the address below which a thread's stack is dead, or 0 if all of it may be live. `frame`
 * is the thread's innermost, and its stack is [low, base.end).
 *
 * A stack pointer alone proves nothing: a fiber or a signal handler may be running in a local
 * array, with live frames below it. The proof is a chain of calls that climbs to the base. */
uintptr_t live_calls_lowest_address(const struct frame_record *frame, uintptr_t low,
                                    struct stack_base base) CORE_API(live_calls_lowest_address);
