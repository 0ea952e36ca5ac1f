/* leak/leak_check.h: runs a leak check from start to end: decides whether one is due, searches,
 * applies the suppressions and reports.
 *
 * Any thread may call in. A lock lets only one check run at a time. If the search cannot run, the
 * user gets a warning and no leak is reported. */
#pragma once
#include "heap/block.h"
#include "leak/search.h"

/* Call this once, at start-up. If the process does not use this library's malloc, no check runs. */
void leak_check_start(bool owns_malloc);
/* Runs a check, and returns whether it reported leaks. `entry_point` is the function that the
 * program called, and only its caller's frames and registers are roots. `is_final` is set at exit.
 */
bool leak_check_run(uintptr_t entry_point, bool is_final);
/* These are for an inspection, which does its own stopping and reporting. The lock also guards
 * stop_threads. The last leaves the unsuppressed leaks in `search`, and returns null or why it
 * could not search. */
bool leak_check_try_lock(void);
void leak_check_unlock(void);
const char *leak_check_find(struct leak_search *search);
/* Turns off all later checks, including the one at exit. */
void leak_check_finish(void);

/* The fork handlers call these two. */
void leak_check_before_fork(void);
void leak_check_in_forked_child(void);

/* Sets whether the live block that holds `address`, if there is one, is exempt from reports. An
 * exempt block is also a root. */
void leak_check_set_ignored(uintptr_t address, bool is_ignored);

/* The blocks that a thread allocates during a pause are exempt. Pauses nest. leak_check_resume
 * returns false if the thread is not in one. */
void leak_check_pause(void);
MUST_USE bool leak_check_resume(void);
extern THREAD_LOCAL int leak_check_pauses;

/* Returns the state for a block that this thread is allocating. */
ALWAYS_INLINE block_state leak_check_state(block_state state) {
  return state | (leak_check_pauses ? STATE_IGNORED : 0);
}
