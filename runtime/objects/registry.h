/* objects/registry.h: the state and history of every vptr. A cell belongs to whoever owns the
 * object, so there are no locks. From the top, its bits are:
 *
 *   ended (1) | dying (1) | vtable row (16) | granule (2) | construction (22) | end (22)
 *
 * `end` is the event that ended or is ending the object: its destructor, a free, an overwrite. In a
 * live cell, it is the previous tenant's. A live cell's granule has VPTRSAN_SHADOW_VPTR.
 *
 * Vptrs are seldom close together, so four granules share a cell of the dense table: it goes to the
 * first that needs one, and says which that is. The others use the sparse table. If two threads
 * claim a cell at once, one object is forgotten, and is taken in again when it is used. On a stack,
 * where each call has another layout, a dead object moves to the sparse table to make room. */
#pragma once
#include "objects/vtables.h"
#include "objects/word_table.h"
#include "shadow/shadow.h"

#define RECORD_ENDED ((uint64_t)1 << 63)
#define RECORD_DYING ((uint64_t)1 << 62)
enum {
  RECORD_GRANULES = 4,
  RECORD_GRANULE_SHIFT = 2 * TRACE_ID_BITS,
  RECORD_VTABLE_SHIFT = 62 - VTABLE_ID_BITS
};
static_assert(RECORD_GRANULES == 1 << (RECORD_VTABLE_SHIFT - RECORD_GRANULE_SHIFT),
              "the fields fill a cell");

struct registry {
  word_table dense, sparse;
  /* Told of an object whose dense cell is held by the history of another. May be null. */
  void (*on_crowding)(uintptr_t object);
};
extern struct registry registry CORE_API(registry);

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
/* Whether the vptr, although genuine, is known to have come by a write that is no move. */
bool record_proves_damage(uint64_t record, uintptr_t vptr);

ALWAYS_INLINE uint64_t record_make(vtable_id vtable, trace_id construction, trace_id end) {
  return (uint64_t)vtable << RECORD_VTABLE_SHIFT | (uint64_t)construction << TRACE_ID_BITS | end;
}

ALWAYS_INLINE bool record_serves(uint64_t record, uintptr_t object) {
  return likely((record >> RECORD_GRANULE_SHIFT ^ object / GRANULE) % RECORD_GRANULES == 0) ||
         !record;
}

/* Null if the object's cell has never been written. */
ALWAYS_INLINE uint64_t *registry_find(uintptr_t object) {
  uint64_t *record = word_table_find(registry.dense, object / RECORD_GRANULES);
  return !record || likely(record_serves(*record, object))
             ? record
             : word_table_find(registry.sparse, object);
}

KEEPS_REGISTERS uint64_t *registry_make_crowded(uintptr_t object, uint64_t *dense);

ALWAYS_INLINE uint64_t *registry_make(uintptr_t object) {
  uint64_t *record = word_table_make(registry.dense, object / RECORD_GRANULES);
  return likely(record_serves(*record, object)) ? record : registry_make_crowded(object, record);
}

/* The vptr of every destroyed object. Each of its slots reports. */
extern const void *const tombstone_vtable[] CORE_API(tombstone_vtable);
#define TOMBSTONE ((uintptr_t)tombstone_vtable)

static inline uint64_t registry_get(uintptr_t object) {
  const uint64_t *record = registry_find(object);
  return record ? *record : 0;
}

/* A store that the shadow stops must still be stopped, so other codes stay. */
ALWAYS_INLINE void registry_flag(uintptr_t object, uint64_t record) {
  if (likely(shadow_is_mapped && !(*shadow_of(object) & SHADOW_FOR_READ)))
    *shadow_of(object) = record & RECORD_DYING ? VPTRSAN_SHADOW_FLAGS : VPTRSAN_SHADOW_VPTR;
}

/* Without a row the object cannot be followed, and the cell is emptied. */
ALWAYS_INLINE void registry_set_live(uint64_t *record, uintptr_t object, uint64_t contents) {
  const uint64_t granule = object / GRANULE % RECORD_GRANULES << RECORD_GRANULE_SHIFT;
  *record = likely(record_vtable_id(contents)) ? contents | granule : 0;
  registry_flag(object, contents);
}

/* Takes in an object that uninstrumented code built, or that the program moved. Returns its cell.
 */
uint64_t registry_adopt(uintptr_t object, uintptr_t vptr);

/* The same for a vptr that is known to be genuine, unless the cell gives cause for a closer look.
 * It calls nothing outside the runtime. */
bool registry_adopt_fast(uintptr_t object, uintptr_t vptr, bool destroys);

/* Ends each live object whose vptr lies wholly in the range, and puts the tombstone over it. One
 * that no destructor has begun to end is blamed on `trace`. */
void registry_end(uintptr_t begin, size_t size, trace_id trace) CORE_API(registry_end);
/* The same at the end of a destructor, blaming `frame`'s caller. The destructor may have given its
 * storage away, to another object or back to the kernel, and then nothing is written. It returns
 * `callers`, as depot_capture_sharing leaves it. */
uint64_t registry_destroy(uintptr_t begin, size_t size, const struct frame_record *frame,
                          uint64_t callers);

/* Returns whether an object's storage has survived its destructor. It may cost a system call. */
bool registry_is_still_mapped(uintptr_t object);

/* The shadow of a vptr that a write has run over or into, rather than replaced: a hook writes the
 * whole vptr and nothing before it. The next write to the start of the granule clears this. */
enum { SHADOW_OVERRUN = VPTRSAN_SHADOW_DYING };
/* Whether `vptr`, which the object now holds, was left there by such a write. */
bool registry_was_overrun(uintptr_t object, uint64_t record, uintptr_t vptr);

/* Before a copy to an object of a polymorphic class: notes the live vptrs that it replaces with
 * those of an object that it takes only in part. */
void registry_copy_over_object(uintptr_t to, uintptr_t from, size_t size,
                               const struct frame_record *frame);

/* Notes a write on the live vptrs that it touches; `source` is 0 unless it is a copy. */
void registry_overwrite(uintptr_t begin, size_t size, uintptr_t source,
                        const struct frame_record *frame) CORE_API(registry_overwrite);

/* For memory that is being unmapped or divided anew; both ends are multiples of 32. */
void registry_forget(uintptr_t begin, size_t size) CORE_API(registry_forget);
/* For memory with no live object that is about to be reused: frees the dense cells that lie wholly
 * in the range. */
void registry_forget_dense(uintptr_t begin, uintptr_t end) CORE_API(registry_forget_dense);
void registry_prefer_huge_pages(uintptr_t begin, size_t size) CORE_API(registry_prefer_huge_pages);
/* The first live vptr in a range, or 0. */
uintptr_t registry_next_live(uintptr_t begin, uintptr_t end) CORE_API(registry_next_live);
