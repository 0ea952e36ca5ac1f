/* entry/abi/lifetime.c: constructors and destructors tell the registry what they do. */
#include "members/suspects.h"
#include "objects/ending.h"

/* abi_events.h declares these two without their calling convention. */
EXPORT KEEPS_REGISTERS uint64_t lifetime_hash_callers(void) __asm__("__vptrsan_hash_callers");
EXPORT KEEPS_REGISTERS void
lifetime_record_event(void *object, uintptr_t operand,
                      const struct vptrsan_class *constructor_class, uint64_t callers,
                      uint64_t site, enum vptrsan_event event) __asm__("__vptrsan_record_event");

/* A vptr that a constructor or destructor of `constructor_class` has just stored in `object`. */
struct stored_vptr {
  uintptr_t object, vptr;
  const struct vptrsan_class *constructor_class;
};

ALWAYS_INLINE vtable_id vtable_of(struct stored_vptr stored) {
  return vtables_intern(stored.object, stored.vptr, stored.constructor_class);
}

/* `old` is the record from which the change was worked out. */
ALWAYS_INLINE void change_live(uint64_t *record, uint64_t old, uintptr_t object,
                               enum vptrsan_event event, struct record_change change,
                               const struct event_origin *origin) {
  registry_set_live(record, object, record_changed(old, change));
  const struct vtable_record *vtable = record_vtable(change.set);
  if (event != VPTRSAN_EVENT_DESTROY_BEGIN && unlikely(vtable->is_disputed))
    suspects_mark_disputed(object, vtable_class(vtable));
  else
    event_cache_add(origin, event, old, 0, change);
}

ALWAYS_INLINE void construct(struct stored_vptr stored, struct event_origin *origin) {
  const trace_id construction = event_capture(origin, stored.object, EVENT_CONSTRUCT, 0);
  const vtable_id vtable = vtable_of(stored);
  uint64_t *record = registry_make(stored.object);
  __builtin_prefetch(record + VPTRSAN_RECORDS_AHEAD, 1);
  const uint64_t old = *record;
  /* Keep the event that ended the previous object. A vptr from a VTT may replace that of a virtual
   * base, whose record is live and already holds that event. */
  const struct record_change change = {
      old & RECORD_ENDED || !stored.constructor_class ? TRACE_ID_MASK : 0,
      record_make(vtable, construction, unlikely(old & RECORD_DYING) ? DEPOT_OVERLAPPED : 0)};
  change_live(record, old, stored.object, VPTRSAN_EVENT_CONSTRUCT, change, origin);
  /* Another thread may have finished the previous object's destructor, and written the tombstone,
   * since this vptr was stored. */
  if (unlikely(word_at(stored.object) == TOMBSTONE))
    *(loose_u64 *)stored.object = stored.vptr;
}

/* This keeps the stack that the base's constructor recorded, because that stack already shows the
 * derived constructor and its callers. Returns false if there is no such stack. */
ALWAYS_INLINE bool construct_more(struct stored_vptr stored, const struct event_origin *origin) {
  uint64_t *record = registry_find(stored.object);
  const uint64_t old = record ? *record : 0;
  if (unlikely(!record_construction(old) || old & (RECORD_ENDED | RECORD_DYING)))
    return false;
  change_live(record, old, stored.object, VPTRSAN_EVENT_CONSTRUCT_MORE,
              record_change_of_vtable(vtable_of(stored)), origin);
  return true;
}

ALWAYS_INLINE void destroy_begin(struct stored_vptr stored, struct event_origin *origin) {
  uint64_t *record = registry_make(stored.object);
  const uint64_t old = *record;
  if (!stored.vptr && !record_is_live(old))
    return;
  const vtable_id vtable = stored.vptr ? vtable_of(stored) : record_vtable_id(old);
  struct record_change change = record_change_of_vtable(vtable);
  if (!(old & RECORD_DYING)) {
    __builtin_prefetch(record + VPTRSAN_RECORDS_AHEAD, 1);
    const bool is_live = record_is_live(old);
    change.keep = is_live ? record_make(0, TRACE_ID_MASK, 0) : 0;
    change.set |= RECORD_DYING | event_capture(origin, stored.object, EVENT_DESTROY,
                                               is_live ? record_vtable_id(old) : vtable);
  }
  change_live(record, old, stored.object, VPTRSAN_EVENT_DESTROY_BEGIN, change, origin);
}

uint64_t __vptrsan_construct(void *object, const void *vptr,
                             const struct vptrsan_class *constructor_class, uint64_t callers) {
  struct event_origin origin = {THIS_FRAME(), callers, 0};
  construct((struct stored_vptr){(uintptr_t)object, (uintptr_t)vptr, constructor_class}, &origin);
  return origin.callers;
}

uint64_t __vptrsan_construct_more(void *object, const void *vptr,
                                  const struct vptrsan_class *constructor_class, uint64_t callers) {
  if (likely(construct_more(
          (struct stored_vptr){(uintptr_t)object, (uintptr_t)vptr, constructor_class},
          &(struct event_origin){0})))
    return callers;
  TAIL_CALL __vptrsan_construct(object, vptr, constructor_class, callers);
}

uint64_t __vptrsan_destroy_begin(void *object, const void *vptr,
                                 const struct vptrsan_class *constructor_class, uint64_t callers) {
  struct event_origin origin = {THIS_FRAME(), callers, 0};
  destroy_begin((struct stored_vptr){(uintptr_t)object, (uintptr_t)vptr, constructor_class},
                &origin);
  return origin.callers;
}

static NOINLINE uint64_t destroy_end_slow(void *object, size_t size, uint64_t callers) {
  return ending_destroy((uintptr_t)object, size, THIS_FRAME(), callers);
}

uint64_t __vptrsan_destroy_end(void *object, size_t size, uint64_t callers) {
  struct event_origin origin = {THIS_FRAME(), callers, 0};
  if (likely(ending_try_destroy((uintptr_t)object, size, &origin)))
    return origin.callers;
  TAIL_CALL destroy_end_slow(object, size, origin.callers);
}

KEEPS_REGISTERS uint64_t lifetime_hash_callers(void) {
  return depot_hash_all_callers(THIS_FRAME(), depot.object_depth);
}

KEEPS_REGISTERS void lifetime_record_event(void *object, uintptr_t operand,
                                           const struct vptrsan_class *constructor_class,
                                           uint64_t callers, uint64_t site,
                                           enum vptrsan_event event) {
  const struct stored_vptr stored = {(uintptr_t)object, operand, constructor_class};
  const bool is_repeatable = shadow_is_mapped && this_thread.salt && stored.object % GRANULE == 0;
  struct event_origin origin = {THIS_FRAME(), callers, is_repeatable ? site : 0};
  __atomic_thread_fence(__ATOMIC_ACQUIRE); /* This pairs with event_cache_empty. */
  if (event == VPTRSAN_EVENT_DESTROY_END) {
    if (!ending_try_destroy(stored.object, operand, &origin))
      ending_destroy(stored.object, operand, origin.frame, origin.callers);
  } else if (event == VPTRSAN_EVENT_DESTROY_BEGIN) {
    destroy_begin(stored, &origin);
  } else if (event == VPTRSAN_EVENT_CONSTRUCT || !construct_more(stored, &origin)) {
    origin.site = event == VPTRSAN_EVENT_CONSTRUCT ? origin.site : 0;
    construct(stored, &origin);
  }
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
