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
#include "objects/cells.h"
#include "objects/vtables.h"
#include "shadow/shadow.h"

#define CELL_ENDED ((uint64_t)1 << 63)
#define CELL_DYING ((uint64_t)1 << 62)
enum { CELL_GRANULES = 4, CELL_GRANULE_SHIFT = 2 * TRACE_ID_BITS, CELL_ROW_SHIFT = 62 - ROW_BITS };
static_assert(CELL_GRANULES == 1 << (CELL_ROW_SHIFT - CELL_GRANULE_SHIFT),
              "the fields fill a cell");

struct registry {
  cell_table dense, sparse;
  /* Told of an object whose dense cell is held by the history of another. May be null. */
  void (*on_crowding)(uintptr_t object);
};
extern struct registry registry CORE_API(registry);

ALWAYS_INLINE row_id cell_row_id(uint64_t cell) { return (cell >> CELL_ROW_SHIFT) % MAX_ROWS; }
ALWAYS_INLINE const struct row *cell_row(uint64_t cell) { return &vtables.rows[cell_row_id(cell)]; }
ALWAYS_INLINE trace_id cell_construction(uint64_t cell) {
  return cell >> TRACE_ID_BITS & TRACE_ID_MASK;
}
ALWAYS_INLINE trace_id cell_end(uint64_t cell) { return cell & TRACE_ID_MASK; }
ALWAYS_INLINE bool cell_is_live(uint64_t cell) { return (int64_t)cell > 0; }

ALWAYS_INLINE bool cell_is_current(uint64_t cell, uintptr_t object, uintptr_t vptr) {
  return cell_is_live(cell) && row_is_current(cell_row(cell), object, vptr);
}

bool cell_was_overwritten(uint64_t cell);
/* Whether the vptr, although genuine, is known to have come by a write that is no move. */
bool cell_proves_damage(uint64_t cell, uintptr_t vptr);

ALWAYS_INLINE uint64_t cell_make(row_id row, trace_id construction, trace_id end) {
  return (uint64_t)row << CELL_ROW_SHIFT | (uint64_t)construction << TRACE_ID_BITS | end;
}

ALWAYS_INLINE bool cell_serves(uint64_t cell, uintptr_t object) {
  return likely((cell >> CELL_GRANULE_SHIFT ^ object / GRANULE) % CELL_GRANULES == 0) || !cell;
}

/* Null if the object's cell has never been written. */
ALWAYS_INLINE uint64_t *registry_find(uintptr_t object) {
  uint64_t *cell = cells_find(registry.dense, object / CELL_GRANULES);
  return !cell || likely(cell_serves(*cell, object)) ? cell : cells_find(registry.sparse, object);
}

KEEPS_REGISTERS uint64_t *registry_make_crowded(uintptr_t object, uint64_t *dense);

ALWAYS_INLINE uint64_t *registry_make(uintptr_t object) {
  uint64_t *cell = cells_make(registry.dense, object / CELL_GRANULES);
  return likely(cell_serves(*cell, object)) ? cell : registry_make_crowded(object, cell);
}

/* The vptr of every destroyed object. Each of its slots reports. */
extern const void *const tombstone_vtable[] CORE_API(tombstone_vtable);
#define TOMBSTONE ((uintptr_t)tombstone_vtable)

static inline uint64_t registry_get(uintptr_t object) {
  const uint64_t *cell = registry_find(object);
  return cell ? *cell : 0;
}

/* A store that the shadow stops must still be stopped, so other codes stay. */
ALWAYS_INLINE void registry_flag(uintptr_t object, uint64_t cell) {
  if (likely(shadow_is_mapped && !(*shadow_of(object) & SHADOW_FOR_READ)))
    *shadow_of(object) = cell & CELL_DYING ? VPTRSAN_SHADOW_FLAGS : VPTRSAN_SHADOW_VPTR;
}

/* Without a row the object cannot be followed, and the cell is emptied. */
ALWAYS_INLINE void registry_set_live(uint64_t *cell, uintptr_t object, uint64_t contents) {
  const uint64_t granule = object / GRANULE % CELL_GRANULES << CELL_GRANULE_SHIFT;
  *cell = likely(cell_row_id(contents)) ? contents | granule : 0;
  registry_flag(object, contents);
}

/* Takes in an object that uninstrumented code built, or that the program moved. Returns its cell.
 */
uint64_t registry_adopt(uintptr_t object, uintptr_t vptr);

/* The same for a vptr that is known to be genuine, unless the cell gives cause for a closer look.
 * It calls nothing outside the runtime. */
bool registry_adopt_quickly(uintptr_t object, uintptr_t vptr, bool destroys);

/* Ends each live object whose vptr lies wholly in the range, and puts the tombstone over it. One
 * that no destructor has begun to end is blamed on `trace`. */
void registry_end(uintptr_t begin, size_t size, trace_id trace) CORE_API(registry_end);
/* The same at the end of a destructor, blaming `frame`'s caller. The destructor may have given its
 * storage away, to another object or back to the kernel, and then nothing is written. It returns
 * `callers`, as depot_capture_sharing leaves it. */
uint64_t registry_destroy(uintptr_t begin, size_t size, const struct frame_link *frame,
                          uint64_t callers);

/* The shadow of a vptr that a write has run over or into, rather than replaced: a hook writes the
 * whole vptr and nothing before it. The next write to the start of the granule clears this. */
enum { SHADOW_OVERRUN = VPTRSAN_SHADOW_DYING };
/* Whether `vptr`, which the object now holds, was left there by such a write. */
bool registry_was_overrun(uintptr_t object, uint64_t cell, uintptr_t vptr);

/* Before a copy to an object of a polymorphic class: notes the live vptrs that it replaces with
 * those of an object that it takes only in part. */
void registry_copy_over_object(uintptr_t to, uintptr_t from, size_t size,
                               const struct frame_link *frame);

/* Notes a write on the live vptrs that it touches; `source` is 0 unless it is a copy. */
void registry_overwrite(uintptr_t begin, size_t size, uintptr_t source,
                        const struct frame_link *frame) CORE_API(registry_overwrite);

/* For memory that is being unmapped or divided anew; both ends are multiples of 32. */
void registry_forget(uintptr_t begin, size_t size) CORE_API(registry_forget);
/* For memory with no live object that is about to be reused: frees the dense cells that lie wholly
 * in the range. */
void registry_forget_dense(uintptr_t begin, uintptr_t end) CORE_API(registry_forget_dense);
void registry_prefer_huge_pages(uintptr_t begin, size_t size) CORE_API(registry_prefer_huge_pages);
/* The first live vptr in a range, or 0. */
uintptr_t registry_next_live(uintptr_t begin, uintptr_t end) CORE_API(registry_next_live);
