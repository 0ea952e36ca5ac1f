/* objects/classify.c: decides whether an object may be used. */
#include "objects/classify.h"
#include "base/options.h"
#include "objects/callable.h"
#include "objects/fits.h"
#include "objects/layout.h"
#include "os/modules.h"
#include "trace/unwind.h"

const struct row *classify_row_in_life(uint64_t cell) {
  const struct trace *end = depot_get(cell_end(cell));
  const bool is_destroyed = cell & (CELL_ENDED | CELL_DYING) && end && end->event == EVENT_DESTROY;
  return is_destroyed ? &vtables.rows[end->tag] : cell_row(cell);
}

bool classify_may_be_deleted_by_base(uintptr_t block, size_t size) {
  if (size < sizeof block || (word_at(block) != TOMBSTONE && !vtables_is_genuine(word_at(block))))
    return false;
  const uint64_t cell = registry_get(block);
  const struct row *row = classify_row_in_life(cell);
  if (!cell || !row->definition || row->destructor_slot >= 0)
    return true;
  /* Uninstrumented code may have derived a larger class from this one. */
  return row->definition->subobjects && layout_find(row->definition, "size").offset != size;
}

/* The bare plugin cannot tell a destructor's call from another, but the vtable can. */
static bool destroys(const struct vptrsan_site *site, uint64_t cell) {
  const int32_t first = cell ? cell_row(cell)->destructor_slot : -1;
  return vptrsan_use_destroys(site->use) ||
         (site->use == VPTRSAN_USE_CALL && !site->expected && first >= 0 &&
          (site->slot == first || site->slot == first + 1));
}

static void check_class(struct verdict *verdict, const struct vptrsan_site *site) {
  const struct row *row = cell_row(verdict->cell);
  const int64_t offset = row->offset - (site->use == VPTRSAN_USE_DOWNCAST ? site->slot : 0);
  const struct vptrsan_class *const witnesses[] = {row->definition, row->builder};
  for (size_t i = 0; i < COUNT_OF(witnesses) && verdict->fit == FIT_YES; i++) {
    verdict->actual = witnesses[i];
    verdict->fit = classes_fit(witnesses[i], site_expected(site), offset,
                               site->use == VPTRSAN_USE_DELETE_EXACT, &verdict->nearest);
  }
  if (verdict->fit == FIT_YES && row->builder && row->builder->subobjects &&
      classes_fit(row->definition, row->builder, 0, true, &verdict->nearest) == FIT_OTHER_LAYOUT)
    verdict->fit = FIT_OTHER_VTABLE;
  verdict->state = verdict->fit == FIT_YES ? OBJECT_USABLE : OBJECT_MISFIT;
}

/* The inline check sees only the vptr, so every constructor that stores it must agree. */
static void teach(uintptr_t vptr, const struct vptrsan_site *site) {
  struct verdict other = {.state = OBJECT_USABLE};
  for (const row_id *id = &vtables.index[row_position(vptr)]; __atomic_load_n(id, __ATOMIC_ACQUIRE);
       id++) {
    other.cell = cell_make(*id, 0, 0);
    if (row_vptr(cell_row(other.cell)) == vptr && !row_is_stale(cell_row(other.cell)))
      check_class(&other, site);
  }
  if (other.state == OBJECT_USABLE)
    fits_learn(vptr, site);
}

/* A cell stays dying if uninstrumented code finishes the job, so the stack must show the
 * destructor: its function, and the call that it came from. */
static bool is_destructor_running(uint64_t cell, const struct frame_link *link) {
  const struct trace *start = depot_get(cell_end(cell));
  for (const struct frame_link *outer; start && start->depth > 1 && (outer = unwind_step(link));
       link = outer)
    if (outer->return_address == start->frames[1] &&
        unwind_function_of(link->return_address) == unwind_function_of(start->frames[0]) &&
        link->return_address != start->frames[0])
      return true;
  return false;
}

static enum object_state cause_of_failure(uint64_t cell, uintptr_t object, uintptr_t vptr) {
  const struct row *row = cell_row(cell);
  if (!cell || row_misalignment(row) != object % GRANULE)
    return OBJECT_ABSENT;
  if (cell & CELL_ENDED && !cell_was_overwritten(cell))
    return OBJECT_DESTROYED;
  return row->is_stale && row_vptr(row) == vptr ? OBJECT_UNLOADED : OBJECT_OVERWRITTEN;
}

static void classify_unregistered(struct verdict *verdict, uintptr_t object,
                                  const struct vptrsan_site *site) {
  const uint64_t found = verdict->cell;
  if (vtables_is_genuine(verdict->vptr) && !cell_proves_damage(found, verdict->vptr)) {
    verdict->cell = registry_adopt(object, verdict->vptr);
    check_class(verdict, site);
    if (verdict->fit == FIT_OTHER_CLASS && cell_was_overwritten(found)) {
      verdict->state = OBJECT_OVERWRITTEN;
      verdict->cell = found;
    }
  } else if (cell_proves_damage(found, verdict->vptr) && vtables_is_genuine(verdict->vptr)) {
    verdict->state = OBJECT_OVERWRITTEN;
  } else if (registry_was_overrun(object, found, verdict->vptr) ||
             !callable_is_usable(verdict->vptr, site)) {
    verdict->state = cause_of_failure(found, object, verdict->vptr);
  } else {
    /* A table in a module stays where it is, so the next call need not come here. */
    const bool is_fixed = modules_segment_flags(verdict->vptr - 2 * sizeof object) &&
                          modules_segment_flags(verdict->vptr) &&
                          !classes_find_vtable(verdict->vptr).definition;
    verdict->cell = is_fixed ? registry_adopt(object, verdict->vptr) : 0;
  }
}

struct verdict classify_object(uintptr_t object, const struct vptrsan_site *site, bool is_poisoned,
                               const struct frame_link *frame) {
  struct verdict verdict = {.cell = registry_get(object)};
  verdict.destroys = destroys(site, verdict.cell);
  verdict.vptr = !is_poisoned || pages_are_readable(object) ? word_at(object) : 0;
  if (verdict.vptr == TOMBSTONE)
    verdict.state = OBJECT_DESTROYED;
  else if (is_poisoned)
    verdict.state = OBJECT_POISONED;
  else if (cell_is_current(verdict.cell, object, verdict.vptr))
    check_class(&verdict, site);
  else
    classify_unregistered(&verdict, object, site);

  if (verdict.cell & CELL_DYING && verdict.destroys &&
      (verdict.state == OBJECT_USABLE || verdict.state == OBJECT_MISFIT)) {
    if (is_destructor_running(verdict.cell, frame))
      verdict.state = OBJECT_DYING;
  } else if (verdict.state == OBJECT_USABLE && verdict.cell) {
    registry_flag(object, verdict.cell);
    teach(verdict.vptr, site);
  }
  return verdict;
}
