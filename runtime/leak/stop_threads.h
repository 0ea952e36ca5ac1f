/* leak/stop_threads.h: stops every other thread, without ptrace. Only one thread may use it at a
 * time. */
#pragma once
#include "base/compiler.h"

/* Returns null, or why the threads cannot be stopped; they are then running. A stopped thread's
 * registers are on its stack or its signal stack. This thread's frames count from `frame`. */
const char *stop_threads(const struct frame_record *frame);
/* A thread that was asleep in a system call sleeps on. */
void stop_threads_resume(void);
/* Whether a stopped thread, or this one, has that thread pointer. */
bool stop_threads_has_thread(uintptr_t control_block);
/* If the mapping [begin, end) is the stack of a stopped thread or of this one, returns the address
 * below which it is known to be dead; else `begin`. `*is_own` tells whether it is this thread's. */
uintptr_t stop_threads_live_stack_start(uintptr_t begin, uintptr_t end, bool *is_own);
