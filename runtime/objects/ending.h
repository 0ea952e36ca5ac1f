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

/* Ends the object at the start of a granule, if its record and its vptr are as expected. Without a
 * `frame`, its destructor must have begun. */
ALWAYS_INLINE bool ending_try_one(uintptr_t object, bool may_be_shared,
                                  const struct frame_record *frame, uint64_t *callers) {
  if (unlikely(*shadow_of(object) != (frame ? VPTRSAN_SHADOW_VPTR : VPTRSAN_SHADOW_FLAGS)))
    return false;
  uint64_t *const record = registry_find(object);
  const uintptr_t vptr = word_at(object);
  const vtable_id present = vtables_peek(0, vptr);
  if (unlikely(!record) || unlikely(!present))
    return false;
  uint64_t ended = *record;
  if (unlikely(frame ? !record_is_live(ended) || record_end(ended) == DEPOT_OVERLAPPED
                     : !(ended & RECORD_DYING)))
    return false;
  ended = frame ? record_ended_by(ended, depot_capture_on(object, frame, callers, EVENT_DESTROY,
                                                          record_vtable_id(ended)))
                : ended ^ (RECORD_DYING | RECORD_ENDED);
  *record = record_with_vtable(ended, present);
  *shadow_of(object) = 0;
  ending_write_tombstone(object, vptr, record, may_be_shared);
  return true;
}

/* This is the fast path of ending_destroy, which must follow if it returns false. */
ALWAYS_INLINE bool ending_try_destroy(uintptr_t begin, size_t size,
                                      const struct frame_record *frame, uint64_t *callers) {
  if (unlikely(!shadow_is_mapped) || unlikely(begin % GRANULE))
    return false;
  const uintptr_t end = begin + size;
  uintptr_t next = registry_next_candidate(begin + GRANULE, end);
  const uint8_t flags = *shadow_of(begin);
  __builtin_assume(frame);
  /* Either the destructor has run no code, or that of a base has ended the object already. */
  if (flags != VPTRSAN_SHADOW_FLAGS)
    return next >= end && (!flags || ending_try_one(begin, false, frame, callers));
  if (!threads_known_stack_holds(begin))
    return next >= end && is_within(begin, HEAP_BEGIN, HEAP_BYTES) &&
           ending_try_one(begin, !threads_never_started(), NULL, NULL);
  for (; next < end; next = registry_next_candidate(next + GRANULE, end))
    if (!ending_try_one(next, false, NULL, NULL))
      return false;
  return ending_try_one(begin, false, NULL, NULL);
}
