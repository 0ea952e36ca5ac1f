/* objects/pool_quarantine.h: delays the reuse of a pool's released slots, so that stale pointers
 * meet poison. The queue hangs from the program's `struct vptrsan_pool`. The program serialises the
 * calls on one pool, so there are no locks. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/vptrsan.h"

/* Queues a slot that has been released. If the queue is then longer than the pool's delay, it
 * unpoisons the oldest slot and returns it; otherwise it returns null. Ends the process if the
 * delay is absurd or there is no memory. */
void *pool_quarantine_push(struct vptrsan_pool *pool, uintptr_t slot, size_t size);
/* Unpoisons and returns the oldest slot, or null if there is none. */
void *pool_quarantine_pop(struct vptrsan_pool *pool);
/* Drops the slots that start in a range, and leaves their poison. `pool` may be null. */
void pool_quarantine_drop(struct vptrsan_pool *pool, uintptr_t begin, size_t size);
