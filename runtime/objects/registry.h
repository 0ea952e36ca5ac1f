/* objects/registry.h: the state and history of every vptr. A cell belongs to whoever owns the
 * object, so there are no locks. From the top, its bits are:
 *
 *   ended (1) | dying (1) | vtable row (17) | spare (1) | construction (22) | end (22)
 *
 * `end` is the event that ended or is ending the object: its destructor, a free, an overwrite. In a
 * live cell, it is the previous tenant's. A live cell's granule has VPTRSAN_SHADOW_VPTR. */
#pragma once
#include "objects/cells.h"
#include "objects/vtables.h"
#include "shadow/shadow.h"

#define CELL_ENDED ((uint64_t)1 << 63)
#define CELL_DYING ((uint64_t)1 << 62)
static_assert(VPTRSAN_CELL_ROW_SHIFT + ROW_BITS == 62, "the inline check indexes by state and row");

ALWAYS_INLINE row_id cell_row_id(uint64_t cell) {
  return (cell >> VPTRSAN_CELL_ROW_SHIFT) % MAX_ROWS;
}
ALWAYS_INLINE const struct row *cell_row(uint64_t cell) { return &vtables.rows[cell_row_id(cell)]; }
ALWAYS_INLINE trace_id cell_construction(uint64_t cell) {
  return cell >> TRACE_ID_BITS & TRACE_ID_MASK;
}
ALWAYS_INLINE trace_id cell_end(uint64_t cell) { return cell & TRACE_ID_MASK; }
ALWAYS_INLINE bool cell_is_live(uint64_t cell) { return (int64_t)cell > 0; }

ALWAYS_INLINE uint64_t cell_make(row_id row, trace_id construction, trace_id end) {
  return (uint64_t)row << VPTRSAN_CELL_ROW_SHIFT | (uint64_t)construction << TRACE_ID_BITS | end;
}

/* The vptr of every destroyed object. Each of its slots reports. */
extern const void *const tombstone_vtable[] CORE_API(tombstone_vtable);
#define TOMBSTONE ((uintptr_t)tombstone_vtable)

static inline uint64_t registry_get(uintptr_t object) {
  return cells_get(__vptrsan_registry.cells, object);
}

/* Without a row the object cannot be followed, and the cell is emptied. */
ALWAYS_INLINE void registry_set_live(uint64_t *cell, uintptr_t object, uint64_t contents) {
  *cell = likely(cell_row_id(contents)) ? contents : 0;
  if (shadow_is_mapped && !*shadow_of(object))
    *shadow_of(object) = VPTRSAN_SHADOW_VPTR;
}

/* Takes in an object that uninstrumented code built, or that the program moved. Returns its cell.
 */
uint64_t registry_adopt(uintptr_t object, uintptr_t vptr);

/* Ends each live object whose vptr lies wholly in the range, and puts the tombstone over it. One
 * that no destructor has begun to end is blamed on `trace` or, if that is 0, on `frame`'s caller.
 */
void registry_end(uintptr_t begin, size_t size, trace_id trace, const struct frame_link *frame)
    CORE_API(registry_end);

/* Notes a write on the live vptrs that it touches; `source` is 0 unless it is a copy. */
void registry_overwrite(uintptr_t begin, size_t size, uintptr_t source,
                        const struct frame_link *frame) CORE_API(registry_overwrite);

/* For memory that is being unmapped. */
void registry_forget(uintptr_t begin, size_t size) CORE_API(registry_forget);
/* The first live vptr in a range, or 0. */
uintptr_t registry_next_live(uintptr_t begin, uintptr_t end) CORE_API(registry_next_live);
