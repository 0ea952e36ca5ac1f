/* entry/linux/thread_joins.h: reports the join of a thread that is detached or already joined. Any
 * thread may call in. */
#pragma once
#include "base/compiler.h"
#include <pthread.h>

/* Records that `thread` now names a new thread, which has not begun its work yet. */
void thread_joins_add(pthread_t thread, uint32_t number, bool is_detached);
