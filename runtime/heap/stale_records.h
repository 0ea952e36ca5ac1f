/* heap/stale_records.h: tells the allocator which size classes need their object records cleared
 * before a slot is reused. Any thread may call in, and no lock is taken.
 *
 * The record of a dead object stays in the registry's dense table, as history for reports. If the
 * slot is reused with another layout, that record pushes the new object's into the slower sparse
 * table. Clearing every reused slot would slow down malloc and free by 7% to 57%, so it is done
 * only in the size classes where such a collision has been seen. */
#pragma once
#include "heap/size_class.h"

/* Asks the registry to tell this file of collisions. Call it once, before the first allocation. */
void stale_records_start(void);

extern bool stale_records_by_class[SIZE_CLASSES];

/* Returns whether a stale record has ever been in a new object's way in this size class. */
ALWAYS_INLINE bool stale_records_seen(size_t size_class) {
  return __atomic_load_n(&stale_records_by_class[size_class], __ATOMIC_RELAXED);
}
