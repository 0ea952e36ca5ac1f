/* objects/ending.h: ends the objects in a range, at the end of a destructor or when their storage
 * is released. It updates their records, and gives their vptrs the tombstone. The caller owns the
 * range.
 */
#pragma once
#include "objects/registry.h"

/* Ends each live object whose vptr lies wholly in the range, and writes the tombstone over that
 * vptr. `trace` is recorded as the end of each object whose destructor has not begun. */
void ending_release(uintptr_t begin, size_t size, trace_id trace) CORE_API(ending_release);
/* Does the same at the end of a destructor, and records the stack of `frame`'s caller. Nothing is
 * written to storage that the destructor has given to another object or back to the kernel. Returns
 * `callers`, as depot_capture_on leaves it. */
uint64_t ending_destroy(uintptr_t begin, size_t size, const struct frame_record *frame,
                        uint64_t callers);

/* Returns whether an object's storage has survived its destructor. It may cost a system call. */
bool ending_is_still_mapped(uintptr_t object);

/* Replaces `vptr` with the tombstone. With `may_be_shared`, the destructor may have given its
 * storage to another thread, and this write must not undo that thread's first writes. */
ALWAYS_INLINE void ending_write_tombstone(uintptr_t object, uintptr_t vptr, const uint64_t *record,
                                          bool may_be_shared) {
  if (likely(!may_be_shared) || object % sizeof object) {
    *(loose_u64 *)object = TOMBSTONE;
    return;
  }
  uintptr_t *const word = (uintptr_t *)object, tombstone = TOMBSTONE;
  /* The other thread may have constructed an object of the same class, with the same vptr, since
   * the record was ended. In that case, put the vptr back. */
  if (__atomic_compare_exchange_n(word, &vptr, tombstone, false, __ATOMIC_SEQ_CST,
                                  __ATOMIC_RELAXED) &&
      record_is_live(__atomic_load_n(record, __ATOMIC_RELAXED)))
    __atomic_compare_exchange_n(word, &tombstone, vptr, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

/* Ends the object at the start of a granule, if its record and its vptr are as expected. `flags` is
 * the shadow that it must have, which says whether its destructor has begun. */
ALWAYS_INLINE bool ending_try_one(uintptr_t object, uint8_t flags, bool may_be_shared,
                                  struct event_origin *origin) {
  if (unlikely(*shadow_of(object) != flags))
    return false;
  uint64_t *const record = registry_find(object);
  const uintptr_t vptr = word_at(object);
  const vtable_id present = vtables_peek(0, vptr);
  if (unlikely(!record) || unlikely(!present))
    return false;
  const uint64_t old = *record;
  struct record_change change = record_change_of_vtable(present);
  change.keep &= ~RECORD_DYING;
  change.set |= RECORD_ENDED;
  if (flags & VPTRSAN_SHADOW_DYING) {
    if (unlikely(!(old & RECORD_DYING)))
      return false;
  } else {
    if (unlikely(!record_is_live(old) || record_end(old) == DEPOT_OVERLAPPED))
      return false;
    change.keep &= ~(uint64_t)TRACE_ID_MASK;
    change.set |= event_capture(origin, object, EVENT_DESTROY, record_vtable_id(old));
  }
  *record = record_changed(old, change);
  *shadow_of(object) = 0;
  ending_write_tombstone(object, vptr, record, may_be_shared);
  event_cache_add(origin, VPTRSAN_EVENT_DESTROY_END, old, vptr, change);
  return true;
}

/* This is the fast path of ending_destroy, which must follow if it returns false. */
ALWAYS_INLINE bool ending_try_destroy(uintptr_t begin, size_t size, struct event_origin *origin) {
  if (unlikely(!shadow_is_mapped) || unlikely(begin % GRANULE))
    return false;
  const uintptr_t end = begin + size;
  uintptr_t next = registry_next_candidate(begin + GRANULE, end);
  const uint8_t flags = *shadow_of(begin);
  /* Either the destructor has run no code, or that of a base has ended the object already. */
  if (flags != VPTRSAN_SHADOW_FLAGS)
    return next >= end && (!flags || ending_try_one(begin, VPTRSAN_SHADOW_VPTR, false, origin));
  if (!threads_known_stack_holds(begin))
    return next >= end && (heap_owns(begin) || ending_is_still_mapped(begin)) &&
           ending_try_one(begin, VPTRSAN_SHADOW_FLAGS, !threads_never_started(), origin);
  for (; next < end; next = registry_next_candidate(next + GRANULE, end))
    if (!ending_try_one(next, VPTRSAN_SHADOW_FLAGS, false, &(struct event_origin){0}))
      return false;
  return ending_try_one(begin, VPTRSAN_SHADOW_FLAGS, false, origin);
}
