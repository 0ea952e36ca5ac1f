/* heap/quarantine.h: delays the reuse of freed slots, so that stale pointers meet poison.
 *
 * Slabs queue, not blocks: a free writes nothing but its own slot's entries, and reuse runs through
 * a slab in address order. A slab that has freed slots waits in its class's young queue and then in
 * its old one. Only the slots that were free when it moved between the two are ripe for reuse.
 *
 * The classes share the budget evenly, so churn in one never flushes another. A class reuses slots
 * once it holds its share, and gives slabs up when it holds much more.
 *
 * Any thread may call in. These take the heap lock, and no other while it is held. */
#pragma once
#include "heap/slab.h"
#include "os/lock.h"

extern struct lock slab_lock;

void quarantine_set_budget(size_t bytes);
/* Queues a slab that has a freed slot, unless it is listed already. */
void quarantine_add(struct slab *slab);
/* Counts freed slots of a class; reused ones count as negative. */
void quarantine_count(size_t size_class, int64_t slots);
/* Takes `spent`, if it is not null, back from a thread's cache, and returns a slab with ripe slots,
 * or null. `*is_new` says that they have never been used. */
struct slab *quarantine_exchange(size_t size_class, struct slab *spent, int64_t slots,
                                 bool *is_new);
/* Gives up every slab that has no live slot. */
void quarantine_purge(void);
size_t quarantine_bytes(void);
