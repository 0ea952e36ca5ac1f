/* heap/stale_records.c: notes the size classes whose slots hold stale object records. */
#include "heap/stale_records.h"
#include "heap/slab.h"
#include "objects/registry.h"

bool stale_records_by_class[SIZE_CLASSES];

/* The registry calls this when a dead object's record holds the entry that `object` needs. */
static void note_stale_record(uintptr_t object) {
  /* The test keeps threads from writing to a cache line that all of them read. */
  if (slab_zone_holds(object) && !stale_records_seen(slab_of(object)->size_class))
    __atomic_store_n(&stale_records_by_class[slab_of(object)->size_class], true, __ATOMIC_RELAXED);
}

void stale_records_start(void) { registry_on_crowding = note_stale_record; }
