/* heap/quarantine.h: delays the reuse of freed slots, so that a stale pointer finds poison.
 *
 * The quarantine queues whole slabs rather than blocks. So a free writes only its own slot's
 * metadata, and reuse runs through a slab in address order. A slab with freed slots waits first in
 * the young queue of its class, and then in the old queue. Only the slots that were free when it
 * moved between the two become reusable.
 *
 * The classes share the budget evenly, so churn in one never flushes another. A class starts to
 * reuse slots once it holds its share, and destroys slabs when it holds much more.
 *
 * Any thread may call in. These functions take heap_lock. In a signal handler that has interrupted
 * its holder, they do nothing or return null. */
#pragma once
#include "heap/lock.h"
#include "heap/slab.h"

void quarantine_set_budget(size_t bytes);
/* Queues a slab that has a freed slot, unless it is listed already. */
void quarantine_add(struct slab *slab);
/* Adds to the count of a class's freed slots. Slots that have been reused count as negative. */
void quarantine_count(size_t size_class, int64_t slots);
/* Takes `spent`, unless it is null, back from a thread's cache, and counts `slots` as
 * quarantine_count does. Returns a slab that has reusable slots, or null. `*is_new` says whether
 * the slab has just been created. */
struct slab *quarantine_exchange(size_t size_class, struct slab *spent, int64_t slots,
                                 bool *is_new);
/* Destroys every queued slab that has no live slot. */
void quarantine_purge(void);
/* Returns the bytes of freed slots that are waiting. It takes no lock, so the count is
 * approximate. */
size_t quarantine_bytes(void);
