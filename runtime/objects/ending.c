/* objects/ending.c: ends the objects in a range. */
#include "objects/ending.h"
#include "objects/layout.h"
#include "os/modules.h"
#include "os/protection.h"

/* Returns whether `object` lies in an array of bytes inside the object at `holder`. The holder's
 * destructor does not end such an object. */
static KEEPS_REGISTERS bool lies_in_storage(uintptr_t object, uintptr_t holder) {
  const struct vtable_record *vtable = record_vtable_in_life(registry_get(holder));
  const struct vptrsan_class *c = vtable_class(vtable);
  const struct vptrsan_member *field =
      c && c->flags & VPTRSAN_CLASS_HOLDS_STORAGE
          ? layout_field_at(c, object - holder + (size_t)vtable->offset)
          : NULL;
  return field && field->flags & VPTRSAN_MEMBER_IS_STORAGE;
}

static KEEPS_REGISTERS vtable_id add_if_valid(uintptr_t object, uintptr_t vptr) {
  return vtables_is_valid_vptr(vptr) ? vtables_intern(object, vptr, NULL) : 0;
}

ALWAYS_INLINE vtable_id vtable_if_valid(uintptr_t object, uintptr_t vptr) {
  const vtable_id known = vtables_peek(object, vptr);
  return likely(known) ? known : add_if_valid(object, vptr);
}

ALWAYS_INLINE void end_objects(uintptr_t begin, size_t size, trace_id trace,
                               const struct frame_record *frame, uint64_t *callers,
                               bool may_be_shared) {
  FOR_EACH_CANDIDATE(granule, begin, begin + size) {
    uint64_t *record = registry_find(granule);
    if (!record || !record_is_live(*record))
      continue;
    const struct vtable_record *vtable = record_vtable(*record);
    const uintptr_t object = granule + vtable_misalignment(vtable);
    if (object < begin || object + sizeof object > begin + size)
      continue;
    if (frame && object != begin && !(*record & RECORD_DYING) && lies_in_storage(object, begin))
      continue;
    /* The vptr may have changed because a base's destructor has run, or uninstrumented code has
     * constructed another object here. Any other change means that the place now holds data, which
     * the tombstone must not overwrite. */
    const uintptr_t vptr = word_at(object);
    uint64_t ended = *record;
    vtable_id present = record_vtable_id(ended);
    if (vptr != vtable_vptr(vtable))
      present = ended & RECORD_DYING || object == begin ? vtable_if_valid(object, vptr) : 0;
    if (ended & RECORD_DYING) {
      ended ^= RECORD_DYING | RECORD_ENDED;
    } else {
      if (frame && !trace)
        trace = depot_capture_on(begin, frame, callers, EVENT_DESTROY, record_vtable_id(ended));
      ended = record_ended_by(ended, trace);
    }
    *record = frame && present ? record_with_vtable(ended, present) : ended;
    registry_clear_flag(granule);
    if (likely(present))
      ending_write_tombstone(object, vptr, record, may_be_shared);
  }
}

void ending_release(uintptr_t begin, size_t size, trace_id trace) {
  /* Most large blocks hold no object, and shadow_scan finds that out faster than end_objects. */
  if (size > KB && shadow_is_mapped &&
      !shadow_scan(shadow_of(begin), size / GRANULE + 1, VPTRSAN_SHADOW_VPTR))
    return;
  end_objects(begin, size, trace, NULL, NULL, false);
}

/* Checks an address outside the heap and the stacks. The program may have unmapped such memory with
 * a system call that nothing intercepts. */
static KEEPS_REGISTERS bool is_still_mapped(uintptr_t object) {
  struct module module;
  return (!protection_is_cheap() && modules_find(object, &module)) ||
         protection_allows_write(object);
}

bool ending_is_still_mapped(uintptr_t object) {
  return heap_owns(object) || threads_known_stack_holds(object) || fake_stack_holds(object) ||
         is_still_mapped(object);
}

uint64_t ending_destroy(uintptr_t begin, size_t size, const struct frame_record *frame,
                        uint64_t callers) {
  if (threads_known_stack_holds(begin)) {
    end_objects(begin, size, 0, frame, &callers, false);
    return callers;
  }
  uint64_t *const record = registry_find(begin);
  const uint64_t first = record ? *record : 0;
  const bool has_run_code = first & RECORD_DYING;
  if (record_is_live(first) && !has_run_code && record_end(first) == DEPOT_OVERLAPPED)
    return callers;
  if (has_run_code && !ending_is_still_mapped(begin)) {
    FOR_EACH_CANDIDATE(granule, begin, begin + size) {
      *registry_make(granule) = 0;
      registry_clear_flag(granule);
    }
    return callers;
  }
  end_objects(begin, size, 0, frame, &callers, has_run_code && !threads_never_started());
  return callers;
}
