/* os/linux/waits.h: resumes a system call that STOP_SIGNAL has interrupted, so that the program
 * does not notice a leak check.
 *
 * The kernel does not restart sleep, poll, epoll_wait and similar calls after a handler, and it
 * does not tell the handler which call failed. So the sender looks the call up first. The handler
 * then makes the call again, and stores its result where the program expects it. */
#pragma once
#include "base/compiler.h"
#include <ucontext.h>

/* glibc reserves this signal for setuid, so no program can block it, and debuggers pass it on. */
enum { STOP_SIGNAL = 33 };

/* The system call that a thread was seen to sleep in. `pc` is 0 if there was none. */
struct wait_sample {
  uint64_t number, first_argument, stack_pointer, pc;
};

/* Finds the system call that another thread sleeps in. Returns false if the thread is running or
 * ready to run. */
bool waits_sample(int thread_id, struct wait_sample *sample);
/* Call this last in a handler of STOP_SIGNAL, with all signals blocked. If the signal interrupted a
 * wait, it returns only when that wait is over. */
void waits_resume(ucontext_t *context, const struct wait_sample *sample);
