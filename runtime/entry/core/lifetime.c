/* entry/core/lifetime.c: constructors and destructors tell the registry what they do. */
#include "objects/registry.h"

#define ROW_MASK ((uint64_t)(MAX_ROWS - 1) << CELL_ROW_SHIFT)

ALWAYS_INLINE uint64_t with_row(uint64_t cell, row_id row) {
  return (cell & ~ROW_MASK) | cell_make(row, 0, 0);
}

ALWAYS_INLINE void begin_life(uint64_t *cell, uintptr_t object, row_id row,
                              const struct frame_link *frame) {
  const trace_id construction = depot_capture(frame, EVENT_CONSTRUCT, 0);
  registry_set_live(
      cell, object,
      cell_make(row, construction, *cell & (CELL_ENDED | CELL_DYING) ? cell_end(*cell) : 0));
}

void __vptrsan_construct(void *object, const void *vptr, const struct vptrsan_class *builder) {
  const uintptr_t at = (uintptr_t)object;
  begin_life(registry_make(at), at, vtables_intern(at, (uintptr_t)vptr, builder), THIS_FRAME());
}

/* The base's stack already holds the derived constructor, and whoever called that. */
void __vptrsan_construct_more(void *object, const void *vptr, const struct vptrsan_class *builder) {
  const uintptr_t at = (uintptr_t)object;
  const row_id row = vtables_intern(at, (uintptr_t)vptr, builder);
  uint64_t *cell = registry_make(at);
  if (likely(cell_construction(*cell) && !(*cell & (CELL_ENDED | CELL_DYING))))
    registry_set_live(cell, at, with_row(*cell, row));
  else
    begin_life(cell, at, row, THIS_FRAME());
}

void __vptrsan_destroy_begin(void *object, const void *vptr, const struct vptrsan_class *builder) {
  const uintptr_t at = (uintptr_t)object;
  const row_id row = vtables_intern(at, (uintptr_t)vptr, builder);
  uint64_t *cell = registry_make(at);
  const uint64_t old = *cell;
  if (old & CELL_DYING) {
    registry_set_live(cell, at, with_row(old, row));
    return;
  }
  const trace_id destruction =
      depot_capture(THIS_FRAME(), EVENT_DESTROY, cell_is_live(old) ? cell_row_id(old) : row);
  registry_set_live(
      cell, at,
      CELL_DYING | cell_make(row, cell_is_live(old) ? cell_construction(old) : 0, destruction));
}

void __vptrsan_destroy_end(void *object, size_t size) {
  registry_end((uintptr_t)object, size, 0, THIS_FRAME());
}

void __vptrsan_release(void *object) {
  const uint64_t cell = registry_get((uintptr_t)object);
  const struct row *row = cell_row(cell);
  const bool is_whole = cell_is_live(cell) && !row->offset && row_class(row) &&
                        row_vptr(row) == word_at((uintptr_t)object);
  registry_end((uintptr_t)object, max_size(sizeof object, is_whole ? row_class(row)->data_size : 0),
               0, THIS_FRAME());
}
