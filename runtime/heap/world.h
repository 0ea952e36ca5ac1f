/* heap/world.h: stops every other thread, without ptrace. Only one thread may use it at a time. */
#pragma once
#include "base/compiler.h"

/* Returns null, or why the threads cannot be stopped; they are then running. A stopped thread's
 * registers are on its stack. */
const char *world_stop(void);
/* With `is_final`, a thread that was asleep in a system call stays so, rather than see it fail. */
void world_resume(bool is_final);
/* Whether a stopped thread, or this one, has that thread pointer. */
bool world_has_thread(uintptr_t control_block);
/* If the thread whose stack is in [begin, end) is stopped, or is this one, the lowest address that
 * it is using; else `begin`. */
uintptr_t world_live_stack_start(uintptr_t begin, uintptr_t end, uintptr_t own_stack_pointer);
