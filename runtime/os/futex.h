/* os/futex.h: lets a thread sleep until another thread of this process changes a word. Any thread
 * or signal handler may call these. A wait may end early, so its caller tests the word in a loop.
 */
#pragma once
#include "base/compiler.h"

enum { FUTEX_NO_LIMIT = 0, FUTEX_ALL_THREADS = INT32_MAX };

/* Sleeps for at most `seconds`, unless `*word` already differs from `expected`. */
void futex_wait(const int *word, int expected, long seconds);
/* Wakes at most `count` of the threads that wait on `word`. */
void futex_wake(const int *word, int count);
