/* entry/core/lifetime.c: constructors and destructors tell the registry what they do. */
#include "objects/registry.h"

#define ROW_MASK ((uint64_t)(MAX_ROWS - 1) << CELL_ROW_SHIFT)
/* Pools and slabs hand out neighbours in turn. */
enum { CELLS_AHEAD = 24 };

ALWAYS_INLINE uint64_t with_row(uint64_t cell, row_id row) {
  return (cell & ~ROW_MASK) | cell_make(row, 0, 0);
}

uint64_t __vptrsan_construct(void *object, const void *vptr, const struct vptrsan_class *builder,
                             uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  const trace_id construction = depot_capture_sharing(THIS_FRAME(), &callers, EVENT_CONSTRUCT, 0);
  const row_id row = vtables_intern(at, (uintptr_t)vptr, builder);
  uint64_t *cell = registry_make(at);
  __builtin_prefetch(cell + CELLS_AHEAD, 1);
  /* A vptr from a VTT may follow that of a virtual base, which has noted the last tenant. */
  trace_id previous = *cell & CELL_ENDED || !builder ? cell_end(*cell) : 0;
  if (unlikely(*cell & CELL_DYING))
    previous = DEPOT_OVERLAPPED;
  registry_set_live(cell, at, cell_make(row, construction, previous));
  /* The last object's destructor may have ended on another thread since the vptr was stored. */
  if (unlikely(word_at(at) == TOMBSTONE))
    *(loose_u64 *)at = (uintptr_t)vptr;
  return callers;
}

/* The base's stack already holds the derived constructor, and whoever called that. */
uint64_t __vptrsan_construct_more(void *object, const void *vptr,
                                  const struct vptrsan_class *builder, uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  uint64_t *cell = registry_find(at);
  if (unlikely(!cell || !cell_construction(*cell) || *cell & (CELL_ENDED | CELL_DYING)))
    TAIL_CALL __vptrsan_construct(object, vptr, builder, callers);
  registry_set_live(cell, at, with_row(*cell, vtables_intern(at, (uintptr_t)vptr, builder)));
  return callers;
}

uint64_t __vptrsan_destroy_begin(void *object, const void *vptr,
                                 const struct vptrsan_class *builder, uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  uint64_t *cell = registry_make(at);
  if (!vptr && !cell_is_live(*cell))
    return callers;
  const row_id row = vptr ? vtables_intern(at, (uintptr_t)vptr, builder) : cell_row_id(*cell);
  if (*cell & CELL_DYING) {
    registry_set_live(cell, at, with_row(*cell, row));
    return callers;
  }
  __builtin_prefetch(cell + CELLS_AHEAD, 1);
  const uint64_t old = cell_is_live(*cell) ? *cell : cell_make(row, 0, 0);
  registry_set_live(cell, at, CELL_DYING | cell_make(row, cell_construction(old), 0));
  const trace_id destruction =
      depot_capture_sharing(THIS_FRAME(), &callers, EVENT_DESTROY, cell_row_id(old));
  if (likely(row))
    *cell |= destruction;
  return callers;
}

uint64_t __vptrsan_destroy_end(void *object, size_t size, uint64_t callers) {
  return registry_destroy((uintptr_t)object, size, THIS_FRAME(), callers);
}

void __vptrsan_release(void *object) {
  const uint64_t cell = registry_get((uintptr_t)object);
  const struct row *row = cell_row(cell);
  const bool is_whole = cell_is_live(cell) && !row->offset && row_class(row) &&
                        row_vptr(row) == word_at((uintptr_t)object);
  registry_destroy((uintptr_t)object,
                   max_size(sizeof object, is_whole ? row_class(row)->data_size : 0), THIS_FRAME(),
                   0);
}

void __vptrsan_copy_over_object(void *to, const void *from, size_t size) {
  registry_copy_over_object((uintptr_t)to, (uintptr_t)from, size, THIS_FRAME());
}
