/* members/placements.h: remembers where a new-expression built each object that has no vptr, and
 * whether its destructor is running. An entry belongs to the thread that owns the object, so there
 * is no lock. An object is known by its address and its size, since its first member shares its
 * address. */
#pragma once
#include "trace/depot.h"

void placements_add(uintptr_t object, size_t size, trace_id trace);
void placements_begin_destruction(uintptr_t object, size_t size);
/* Returns false if a new-expression has used the storage since placements_begin_destruction. */
bool placements_end_destruction(uintptr_t object, size_t size);
/* Notes that the object has been destroyed, so that its placement is not taken for a later
 * object's. */
void placements_retire(uintptr_t object, size_t size);
/* Returns the new-expression that built an object which has been destroyed, or 0. */
trace_id placements_find(uintptr_t object, size_t size);
