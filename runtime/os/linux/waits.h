/* os/linux/waits.h: carries on a system call that the signal for stopping the world has
 * interrupted.
 *
 * The kernel does not restart sleep, poll, epoll_wait and their kin after a handler, and it does
 * not tell the handler which call failed. So the sender looks the call up first, and the handler
 * makes it again and stores its result where the program expects it. */
#pragma once
#include "base/compiler.h"
#include <ucontext.h>

/* glibc keeps this signal for setuid, so it lets no program block it, and debuggers pass it on. */
enum { STOP_SIGNAL = 33 };

/* The system call that a thread was seen to sleep in. `pc` is 0 if there was none. */
struct wait_sample {
  uint64_t number, first_argument, stack_pointer, pc;
};

/* Looks at another thread. Returns false if it is running or ready to run. */
bool waits_sample(int thread_id, struct wait_sample *sample);
/* Ends a handler of STOP_SIGNAL that has all signals blocked. If the signal interrupted a wait,
 * this lasts until the wait is over. */
void waits_resume(ucontext_t *context, const struct wait_sample *sample);
