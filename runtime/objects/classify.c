/* objects/classify.c: decides whether an object may be used. */
#include "objects/classify.h"
#include "base/options.h"
#include "objects/callable.h"
#include "objects/type_cache.h"
#include "os/modules.h"
#include "trace/unwind.h"

bool classify_may_be_deleted_by_base(uintptr_t block, size_t size) {
  if (size < sizeof block ||
      (word_at(block) != TOMBSTONE && !vtables_is_valid_vptr(word_at(block))))
    return false;
  const uint64_t record = registry_get(block);
  const struct vtable_record *vtable = record_vtable_in_life(record);
  if (!record || !vtable->definition || vtable->destructor_slot >= 0)
    return true;
  /* Uninstrumented code may have derived a larger class from this one. */
  return vtable->definition->subobjects && vtable->definition->size != size;
}

/* Returns whether the use destroys the object. Without the clang plugin, the pass cannot tell a
 * destructor's call from another virtual call, but the slot that is called shows it. */
static bool destroys(const struct vptrsan_site *site, uint64_t record) {
  const int32_t first = record ? record_vtable(record)->destructor_slot : -1;
  return vptrsan_use_destroys(site->use) ||
         (site->use == VPTRSAN_USE_CALL && !site->expected && first >= 0 &&
          (site->slot == first || site->slot == first + 1));
}

static void check_class(struct verdict *verdict, const struct vptrsan_site *site) {
  const struct vtable_record *vtable = record_vtable(verdict->record);
  const int64_t offset = vtable->offset - (site->use == VPTRSAN_USE_DOWNCAST ? site->slot : 0);
  const struct vptrsan_class *const witnesses[] = {vtable->definition, vtable->constructor_class};
  for (size_t i = 0; i < COUNT_OF(witnesses) && verdict->match == MATCH_YES; i++) {
    verdict->actual = witnesses[i];
    verdict->match = classes_match(witnesses[i], site_expected(site), offset,
                                   site->use == VPTRSAN_USE_DELETE_EXACT, &verdict->nearest);
  }
  if (verdict->match == MATCH_YES && vtable->constructor_class &&
      vtable->constructor_class->subobjects &&
      classes_match(vtable->definition, vtable->constructor_class, 0, true, &verdict->nearest) ==
          MATCH_OTHER_LAYOUT)
    verdict->match = MATCH_OTHER_VTABLE;
  verdict->state = verdict->match == MATCH_YES ? OBJECT_USABLE : OBJECT_TYPE_MISMATCH;
}

/* Inserts a match into the type-check cache. The inline check sees only the vptr, so the match must
 * hold for every constructor that has stored this vptr. */
static void cache_match(uintptr_t vptr, const struct vptrsan_site *site) {
  struct verdict other = {.state = OBJECT_USABLE};
  for (const vtable_id *id = &vtables.index[vtable_position(vptr)];
       __atomic_load_n(id, __ATOMIC_ACQUIRE); id++) {
    other.record = record_make(*id, 0, 0);
    if (vtable_vptr(record_vtable(other.record)) == vptr &&
        !vtable_is_stale(record_vtable(other.record)))
      check_class(&other, site);
  }
  if (other.state == OBJECT_USABLE)
    type_cache_insert(vptr, site);
}

/* Returns whether the object's destructor is on the stack. The record alone proves nothing, since
 * it stays dying if uninstrumented code finishes the destruction. So a frame must match both the
 * destructor's function and the call that it came from. */
static bool is_destructor_running(uint64_t record, const struct frame_record *link) {
  const struct trace *start = depot_get(record_end(record));
  for (const struct frame_record *outer; start && start->depth > 1 && (outer = unwind_step(link));
       link = outer)
    if (outer->return_address == start->frames[1] &&
        unwind_function_of(link->return_address) == unwind_function_of(start->frames[0]) &&
        link->return_address != start->frames[0])
      return true;
  return false;
}

static enum object_state cause_of_failure(uint64_t record, uintptr_t object, uintptr_t vptr) {
  const struct vtable_record *vtable = record_vtable(record);
  if (!record || vtable_misalignment(vtable) != object % GRANULE)
    return OBJECT_ABSENT;
  if (record & RECORD_ENDED && !record_was_overwritten(record))
    return OBJECT_DESTROYED;
  return vtable->is_stale && vtable_vptr(vtable) == vptr ? OBJECT_UNLOADED : OBJECT_OVERWRITTEN;
}

static void classify_unregistered(struct verdict *verdict, uintptr_t object,
                                  const struct vptrsan_site *site) {
  const uint64_t found = verdict->record;
  if (vtables_is_valid_vptr(verdict->vptr) && !record_proves_damage(found, verdict->vptr)) {
    verdict->record = registry_adopt(object, verdict->vptr);
    check_class(verdict, site);
    if (verdict->match == MATCH_OTHER_CLASS && record_was_overwritten(found)) {
      verdict->state = OBJECT_OVERWRITTEN;
      verdict->record = found;
    }
  } else if (record_proves_damage(found, verdict->vptr) && vtables_is_valid_vptr(verdict->vptr)) {
    verdict->state = OBJECT_OVERWRITTEN;
  } else if (registry_was_overrun(object, found, verdict->vptr) ||
             !callable_is_usable(verdict->vptr, site)) {
    verdict->state = cause_of_failure(found, object, verdict->vptr);
  } else {
    /* The table is no vtable, but it can be called. If it lies in a module, it stays where it is,
     * so the object is adopted and its next use passes the inline check. */
    const bool is_fixed = modules_segment_flags(verdict->vptr - 2 * sizeof object) &&
                          modules_segment_flags(verdict->vptr) &&
                          !classes_find_vtable(verdict->vptr).definition;
    verdict->record = is_fixed ? registry_adopt(object, verdict->vptr) : 0;
  }
}

bool classify_is_wrong_downcast(uintptr_t object, const struct vptrsan_site *site) {
  struct verdict verdict = {.record = registry_get(object), .vptr = word_at(object)};
  if (type_cache_has(verdict.vptr, site) ||
      !record_is_current(verdict.record, object, verdict.vptr))
    return false;
  check_class(&verdict, site);
  if (verdict.state == OBJECT_USABLE)
    cache_match(verdict.vptr, site);
  return verdict.match == MATCH_OTHER_CLASS || verdict.match == MATCH_OTHER_OFFSET;
}

struct verdict classify_object(uintptr_t object, const struct vptrsan_site *site, bool is_poisoned,
                               const struct frame_record *frame) {
  struct verdict verdict = {.record = registry_get(object)};
  verdict.destroys = destroys(site, verdict.record);
  verdict.vptr = !is_poisoned || pages_are_readable(object) ? word_at(object) : 0;
  if (verdict.vptr == TOMBSTONE)
    verdict.state = OBJECT_DESTROYED;
  else if (is_poisoned)
    verdict.state = OBJECT_POISONED;
  else if (record_is_current(verdict.record, object, verdict.vptr))
    check_class(&verdict, site);
  else
    classify_unregistered(&verdict, object, site);

  if (verdict.record & RECORD_DYING && verdict.destroys &&
      (verdict.state == OBJECT_USABLE || verdict.state == OBJECT_TYPE_MISMATCH)) {
    if (is_destructor_running(verdict.record, frame))
      verdict.state = OBJECT_DYING;
  } else if (verdict.state == OBJECT_USABLE && verdict.record) {
    registry_flag(object, verdict.record);
    cache_match(verdict.vptr, site);
  }
  return verdict;
}
