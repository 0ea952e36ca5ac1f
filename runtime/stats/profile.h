/* stats/profile.h: the heap profile that the heap_profile option asks for.
 *
 * Any thread may call in, and one lock guards the profile. A call from a signal handler that has
 * interrupted the lock's holder is dropped. */
#pragma once
#include "trace/depot.h"

/* Prepares the profile, if the option is set. Ends the process if its folder cannot be written. */
void profile_start(void);
/* Counts one allocation or one free. `allocation` is the stack that allocated the block. */
void profile_count(trace_id allocation, size_t size, bool is_freed);
void profile_in_forked_child(void);
/* Writes the file, or prints a notice if it cannot. Call it once, and only if the option is set. */
void profile_write(void);
