/* os/stop_threads.h: stops every other thread of the process, as LeakSanitizer's StopTheWorld does,
 * but without ptrace. Only one thread may use it at a time. A stopped thread may hold any lock. */
#pragma once
#include "os/threads.h"

/* Returns null, or why the threads cannot be stopped, in which case they all run on. The registers
 * of a stopped thread are saved on its stack or on its signal stack. `frame` is the innermost frame
 * on the calling thread's own stack. */
const char *stop_threads(const struct frame_record *frame) CORE_API(stop_threads);
/* Lets the threads run again. One that was asleep in a system call goes on sleeping. */
void stop_threads_resume(void) CORE_API(stop_threads_resume);

/* The rest may be called only while the threads are stopped. */

struct stopped_stack {
  const struct frame_record *frame; /* The thread's innermost frame. */
  struct stack_base base;
  bool is_callers; /* It belongs to the thread that called stop_threads. */
};

/* Finds the lowest thread's stack in the mapping [begin, end), which holds several if they have no
 * guard pages. Returns false if it holds none. */
bool stop_threads_find_stack(uintptr_t begin, uintptr_t end, struct stopped_stack *stack)
    CORE_API(stop_threads_find_stack);
/* If the mapping [begin, end), whose guard pages start at `guard`, is the stack of a thread that
 * has finished, returns the start of the part that libc still uses. Otherwise returns `begin`. */
uintptr_t stop_threads_skip_finished_stack(uintptr_t guard, uintptr_t begin, uintptr_t end)
    CORE_API(stop_threads_skip_finished_stack);
