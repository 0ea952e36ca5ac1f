/* entry/abi/lifetime.c: constructors and destructors tell the registry what they do. */
#include "members/suspects.h"
#include "objects/ending.h"

/* Pools and slabs hand out neighbouring slots in turn, so the record this far ahead is
 * prefetched. */
enum { RECORDS_AHEAD = 24 };

ALWAYS_INLINE void mark_if_disputed(uintptr_t object, vtable_id id) {
  if (unlikely(vtables.records[id].is_disputed))
    suspects_mark_disputed(object, vtable_class(&vtables.records[id]));
}

uint64_t __vptrsan_construct(void *object, const void *vptr,
                             const struct vptrsan_class *constructor_class, uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  const trace_id construction = depot_capture_on(at, THIS_FRAME(), &callers, EVENT_CONSTRUCT, 0);
  const vtable_id vtable = vtables_intern(at, (uintptr_t)vptr, constructor_class);
  uint64_t *record = registry_make(at);
  __builtin_prefetch(record + RECORDS_AHEAD, 1);
  /* Keep the event that ended the previous object. A vptr from a VTT may replace that of a virtual
   * base, whose record is live and already holds that event. */
  trace_id previous = *record & RECORD_ENDED || !constructor_class ? record_end(*record) : 0;
  if (unlikely(*record & RECORD_DYING))
    previous = DEPOT_OVERLAPPED;
  registry_set_live(record, at, record_make(vtable, construction, previous));
  /* Another thread may have finished the previous object's destructor, and written the tombstone,
   * since this vptr was stored. */
  if (unlikely(word_at(at) == TOMBSTONE))
    *(loose_u64 *)at = (uintptr_t)vptr;
  mark_if_disputed(at, vtable);
  return callers;
}

/* This keeps the stack that the base's constructor recorded, because that stack already shows the
 * derived constructor and its callers. */
uint64_t __vptrsan_construct_more(void *object, const void *vptr,
                                  const struct vptrsan_class *constructor_class, uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  uint64_t *record = registry_find(at);
  if (unlikely(!record || !record_construction(*record) || *record & (RECORD_ENDED | RECORD_DYING)))
    TAIL_CALL __vptrsan_construct(object, vptr, constructor_class, callers);
  const vtable_id vtable = vtables_intern(at, (uintptr_t)vptr, constructor_class);
  registry_set_live(record, at, record_with_vtable(*record, vtable));
  mark_if_disputed(at, vtable);
  return callers;
}

uint64_t __vptrsan_destroy_begin(void *object, const void *vptr,
                                 const struct vptrsan_class *constructor_class, uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  uint64_t *record = registry_make(at);
  const uint64_t old = *record;
  if (!vptr && !record_is_live(old))
    return callers;
  const vtable_id vtable =
      vptr ? vtables_intern(at, (uintptr_t)vptr, constructor_class) : record_vtable_id(old);
  if (old & RECORD_DYING) {
    registry_set_live(record, at, record_with_vtable(old, vtable));
    return callers;
  }
  __builtin_prefetch(record + RECORDS_AHEAD, 1);
  const uint64_t in_life = record_is_live(old) ? old : record_make(vtable, 0, 0);
  const trace_id destruction =
      depot_capture_on(at, THIS_FRAME(), &callers, EVENT_DESTROY, record_vtable_id(in_life));
  registry_set_live(record, at,
                    RECORD_DYING | record_make(vtable, record_construction(in_life), destruction));
  return callers;
}

static NOINLINE uint64_t destroy_end_slow(void *object, size_t size, uint64_t callers) {
  return ending_destroy((uintptr_t)object, size, THIS_FRAME(), callers);
}

uint64_t __vptrsan_destroy_end(void *object, size_t size, uint64_t callers) {
  if (likely(ending_try_destroy((uintptr_t)object, size, THIS_FRAME(), &callers)))
    return callers;
  TAIL_CALL destroy_end_slow(object, size, callers);
}

void __vptrsan_release(void *object) {
  const uint64_t record = registry_get((uintptr_t)object);
  const struct vtable_record *vtable = record_vtable(record);
  const bool is_whole = record_is_live(record) && !vtable->offset && vtable_class(vtable) &&
                        vtable_vptr(vtable) == word_at((uintptr_t)object);
  ending_destroy((uintptr_t)object,
                 max_size(sizeof object, is_whole ? vtable_class(vtable)->data_size : 0),
                 THIS_FRAME(), 0);
}

void __vptrsan_copy_over_object(void *to, const void *from, size_t size) {
  registry_copy_over_object((uintptr_t)to, (uintptr_t)from, size, THIS_FRAME());
}
