/* heap/crowding.c: notes where dead objects' history is in the way. */
#include "heap/crowding.h"
#include "heap/slab.h"
#include "objects/registry.h"

bool crowded_classes[SIZE_CLASSES];

static void on_crowding(uintptr_t object) {
  if (slab_zone_holds(object) && !crowded_classes[slab_of(object)->size_class])
    crowded_classes[slab_of(object)->size_class] = true;
}

void crowding_start(void) { registry.on_crowding = on_crowding; }
