/* objects/registry.h: keeps the state and history of every vptr, in one 64-bit object record.
 * Any thread may call in. A record belongs to whoever owns the object, so there are no locks.
 *
 * Instrumented code writes records too, so abi_events.h gives their fields and holds their tables.
 * `end` is the event that ended or is ending the object: its destructor, a free or an overwrite. In
 * a live record, it is the event that ended the previous object at that address. The granule of a
 * live record has the shadow flag VPTRSAN_SHADOW_VPTR.
 *
 * Vptrs are seldom close together, so four granules share one entry of the dense table. The first
 * that needs the entry gets it, and `granule` says which that is. The others use the sparse table.
 * If two threads claim an entry at once, one object is forgotten, and is adopted again at its next
 * use. */
#pragma once
#include "objects/event_cache.h"
#include "objects/vtables.h"
#include "objects/word_table.h"
#include "os/address_map.h"
#include "shadow/shadow.h"

#define RECORD_ENDED VPTRSAN_RECORD_ENDED
#define RECORD_DYING VPTRSAN_RECORD_DYING
enum {
  RECORD_GRANULES = VPTRSAN_RECORD_GRANULES,
  RECORD_GRANULE_SHIFT = VPTRSAN_RECORD_GRANULE_SHIFT,
  RECORD_VTABLE_SHIFT = VPTRSAN_RECORD_VTABLE_SHIFT
};
static_assert((int)VPTRSAN_RECORD_TRACE_BITS == TRACE_ID_BITS &&
                  RECORD_VTABLE_SHIFT + VTABLE_ID_BITS == 62 &&
                  VPTRSAN_RECORD_OVERLAPPED == DEPOT_OVERLAPPED &&
                  REGION_BYTES >> VPTRSAN_REGION_BITS == 1,
              "instrumented code has the same idea of a record");

/* This is called for an object in a slab whose dense entry holds the record of another, ended
 * object. It may be null. */
extern void (*registry_on_crowding)(uintptr_t object) CORE_API(registry_on_crowding);

ALWAYS_INLINE vtable_id record_vtable_id(uint64_t record) {
  return (record >> RECORD_VTABLE_SHIFT) % MAX_VTABLES;
}
ALWAYS_INLINE const struct vtable_record *record_vtable(uint64_t record) {
  return &vtables.records[record_vtable_id(record)];
}
ALWAYS_INLINE trace_id record_construction(uint64_t record) {
  return record >> TRACE_ID_BITS & TRACE_ID_MASK;
}
ALWAYS_INLINE trace_id record_end(uint64_t record) { return record & TRACE_ID_MASK; }
ALWAYS_INLINE bool record_is_live(uint64_t record) { return (int64_t)record > 0; }

ALWAYS_INLINE bool record_is_current(uint64_t record, uintptr_t object, uintptr_t vptr) {
  return record_is_live(record) && vtable_is_current(record_vtable(record), object, vptr);
}

/* Returns the vtable that the object had before its destructor began to store those of its bases.
 */
const struct vtable_record *record_vtable_in_life(uint64_t record) CORE_API(record_vtable_in_life);

bool record_was_overwritten(uint64_t record);
/* Returns whether the record shows that `vptr`, even if it is a valid vptr, came from a write that
 * did not move a whole object. */
bool record_proves_damage(uint64_t record, uintptr_t vptr);

ALWAYS_INLINE uint64_t record_make(vtable_id vtable, trace_id construction, trace_id end) {
  return (uint64_t)vtable << RECORD_VTABLE_SHIFT | (uint64_t)construction << TRACE_ID_BITS | end;
}

ALWAYS_INLINE uint64_t record_changed(uint64_t record, struct record_change change) {
  return (record & change.keep) | change.set;
}

ALWAYS_INLINE struct record_change record_change_of_vtable(vtable_id vtable) {
  return (struct record_change){~record_make(MAX_VTABLES - 1, 0, 0), record_make(vtable, 0, 0)};
}

ALWAYS_INLINE uint64_t record_with_vtable(uint64_t record, vtable_id vtable) {
  return record_changed(record, record_change_of_vtable(vtable));
}

/* Returns whether this entry of the dense table is empty or belongs to the object's granule. */
ALWAYS_INLINE bool record_serves(uint64_t record, uintptr_t object) {
  return likely((record >> RECORD_GRANULE_SHIFT ^ object / GRANULE) % RECORD_GRANULES == 0) ||
         !record;
}

/* Returns the place of the object's record, or null if that part of the table does not exist
 * yet. */
ALWAYS_INLINE uint64_t *registry_find(uintptr_t object) {
  uint64_t *record = word_table_find(__vptrsan_events.dense, object / RECORD_GRANULES);
  return !record || likely(record_serves(*record, object))
             ? record
             : word_table_find(__vptrsan_events.sparse, object);
}

KEEPS_REGISTERS void registry_note_crowding(uintptr_t object);

/* Returns the place of the object's record, and creates that part of the table if need be. */
ALWAYS_INLINE uint64_t *registry_make(uintptr_t object) {
  uint64_t *record = word_table_make(__vptrsan_events.dense, object / RECORD_GRANULES);
  if (likely(record_serves(*record, object)))
    return record;
  if (unlikely(is_within(object, HEAP_BEGIN, HEAP_SLAB_BYTES)) && *record & RECORD_ENDED)
    registry_note_crowding(object);
  return word_table_make(__vptrsan_events.sparse, object);
}

#define TOMBSTONE ((uintptr_t)__vptrsan_tombstone)

static inline uint64_t registry_get(uintptr_t object) {
  const uint64_t *record = registry_find(object);
  return record ? *record : 0;
}

/* Sets the shadow flags of a live object. A poisoned or partly addressable granule is left as it
 * is, so that a bad access to it is still caught. */
ALWAYS_INLINE void registry_flag(uintptr_t object, uint64_t record) {
  if (likely(shadow_is_mapped && !(*shadow_of(object) & SHADOW_FORBIDS)))
    *shadow_of(object) = record & RECORD_DYING ? VPTRSAN_SHADOW_FLAGS : VPTRSAN_SHADOW_VPTR;
}

/* Stores a live record and sets its shadow flags. If `contents` has no vtable record, the object
 * cannot be tracked, and its record is cleared instead. */
ALWAYS_INLINE void registry_set_live(uint64_t *record, uintptr_t object, uint64_t contents) {
  const uint64_t granule = object / GRANULE % RECORD_GRANULES << RECORD_GRANULE_SHIFT;
  *record = likely(record_vtable_id(contents)) ? contents | granule : 0;
  registry_flag(object, contents);
}

/* Returns the first granule from `granule` on that may hold a live vptr. A result of `end` or more
 * means that the range has none. */
ALWAYS_INLINE uintptr_t registry_next_candidate(uintptr_t granule, uintptr_t end) {
  if (unlikely(!shadow_is_mapped))
    return granule;
  for (; granule < end; granule += 8 * GRANULE) {
    const uint64_t flags = shadow_bits_of_eight(shadow_of(granule), VPTRSAN_SHADOW_VPTR);
    if (flags)
      return granule + (size_t)__builtin_ctzl(flags) / 8 * GRANULE;
  }
  return end;
}

/* Does the same for the start of a range. Most ranges start with a vptr, and a separate branch lets
 * the processor predict that. */
ALWAYS_INLINE uintptr_t registry_first_candidate(uintptr_t granule, uintptr_t end) {
  if (likely(shadow_is_mapped && granule < end && *shadow_of(granule) & VPTRSAN_SHADOW_VPTR))
    return granule;
  return registry_next_candidate(granule, end);
}

#define FOR_EACH_CANDIDATE(granule, begin, end)                                                    \
  for (uintptr_t granule = registry_first_candidate(round_down(begin, GRANULE), end);              \
       (granule) < (end); (granule) = registry_next_candidate((granule) + GRANULE, end))

ALWAYS_INLINE void registry_clear_flag(uintptr_t granule) {
  if (shadow_is_mapped)
    *shadow_of(granule) &= (uint8_t)~VPTRSAN_SHADOW_FLAGS;
}

ALWAYS_INLINE uint64_t record_ended_by(uint64_t record, trace_id trace) {
  return (record & ~(RECORD_DYING | TRACE_ID_MASK)) | RECORD_ENDED | trace;
}

/* Adopts an object that uninstrumented code constructed, or that the program moved, by giving it a
 * live record. Returns that record. */
uint64_t registry_adopt(uintptr_t object, uintptr_t vptr);

/* Does the same for a vptr that is known to be valid. Returns false, and does nothing, if the
 * record calls for the slow path. It calls nothing outside the runtime. */
bool registry_adopt_fast(uintptr_t object, uintptr_t vptr, bool destroys);

/* Passes an object whose vptr is in the type-check cache, if it is live or can be adopted where the
 * last object was destroyed or freed. It saves only the registers that it uses. */
KEEPS_ALL_REGISTERS bool registry_check_quickly(uintptr_t object, const struct vptrsan_site *site);

/* This is the shadow of a vptr that a write has run over or into, rather than replaced. It tells an
 * overflow from deliberate hooking, which writes the whole vptr and nothing before it. The next
 * write to the start of the granule clears it. */
enum { SHADOW_OVERRUN = VPTRSAN_SHADOW_DYING };
/* Returns whether `vptr`, which the object now holds, was left there by such a write. */
bool registry_was_overrun(uintptr_t object, uint64_t record, uintptr_t vptr);

/* Call this before a copy to an object of a polymorphic class. It records as damaged each live vptr
 * that the copy replaces with the vptr of an object that is copied only in part. */
void registry_copy_over_object(uintptr_t to, uintptr_t from, size_t size,
                               const struct frame_record *frame);

/* Records a write on the live vptrs that it touches. `source` is 0 unless the write is a copy. */
void registry_overwrite(uintptr_t begin, size_t size, uintptr_t source,
                        const struct frame_record *frame) CORE_API(registry_overwrite);

/* Returns whether a short copy meets nothing in the shadow but one live vptr at its start, which it
 * leaves as it is. There is then nothing to record. */
KEEPS_ALL_REGISTERS bool registry_copy_keeps_object(uintptr_t to, uintptr_t from, size_t size)
    CORE_API(registry_copy_keeps_object);

/* Drops all records of memory that is being unmapped or divided anew. Both ends of the range are
 * multiples of 32. */
void registry_forget(uintptr_t begin, size_t size) CORE_API(registry_forget);
/* Clears the dense entries that lie wholly in a range, which holds no live object and is about to
 * be reused. */
void registry_forget_dense(uintptr_t begin, uintptr_t end) CORE_API(registry_forget_dense);
void registry_prefer_huge_pages(uintptr_t begin, size_t size) CORE_API(registry_prefer_huge_pages);
/* Returns the address of the first live vptr in a range, or 0. */
uintptr_t registry_next_live(uintptr_t begin, uintptr_t end) CORE_API(registry_next_live);
