/* members/destroying.h: marks a destroyed object whose storage lives on. The caller owns the
 * object, and the shadow must be mapped. */
#pragma once
#include "members/marks.h"
#include "members/placements.h"
#include "objects/ending.h"

/* A mark starts at a multiple of MARK_ALIGNMENT. So the tag of a destruction's trace holds, beside
 * the number of the class, how far behind the mark's start the object begins. */
enum { DESTROYING_SKEW_SHIFT = 18 };
ALWAYS_INLINE uint32_t destroying_tag(uintptr_t object, uint32_t class_number) {
  return class_number | (uint32_t)(object % MARK_ALIGNMENT) << DESTROYING_SKEW_SHIFT;
}

/* The next two mark an object, unless its destructor has given the storage away. `how` is a set of
 * enum vptrsan_destruction. */
ALWAYS_INLINE void destroying_mark(uintptr_t object, const struct vptrsan_class *c, unsigned how,
                                   trace_id trace) {
  const bool is_explicit = !(how & (VPTRSAN_DESTRUCTION_DELETES | VPTRSAN_DESTRUCTION_OF_MEMBER));
  if (c->flags & VPTRSAN_CLASS_MAY_RELEASE_ITSELF && is_explicit &&
      !(placements_end_destruction(object, c->size) && ending_is_still_mapped(object)))
    return;
  if (c->flags & VPTRSAN_CLASS_MAY_UNMAP_ITSELF && is_explicit && !ending_is_still_mapped(object))
    return;
  if (!(c->flags & VPTRSAN_CLASS_IS_STANDARD) && !(how & VPTRSAN_DESTRUCTION_OF_MEMBER))
    placements_retire(object, c->size);
  if (trace)
    marks_set_destroyed(round_down(object, MARK_ALIGNMENT),
                        object % MARK_ALIGNMENT + classes_marked_size(c), trace, how);
}

/* `vptr_at` may be any of the object's vptrs. */
ALWAYS_INLINE void destroying_mark_polymorphic(uintptr_t vptr_at, unsigned how) {
  const uint64_t record = registry_get(vptr_at);
  const struct trace *end = record & RECORD_ENDED ? depot_get(record_end(record)) : NULL;
  /* The tombstone shows that the storage is still the object's. */
  if (unlikely(!end || end->event != EVENT_DESTROY || *shadow_of(vptr_at) & VPTRSAN_SHADOW_POISON ||
               word_at(vptr_at) != TOMBSTONE))
    return;
  const struct vtable_record *vtable = &vtables.records[end->tag];
  /* The branch lets the processor use the address before it has loaded the offset. */
  if (unlikely(vtable->offset))
    vptr_at = cpu_hold_in_register(vptr_at - (uintptr_t)vtable->offset);
  if (likely(vtable->marked_size))
    marks_set_destroyed(vptr_at, vtable->marked_size, record_end(record), how);
}
