/* members/destroyed.c: judges the uses of destroyed objects. */
#include "members/destroyed.h"
#include "members/destroying.h"
#include "members/paths.h"
#include "members/placements.h"
#include "members/unchecked_code.h"
#include "objects/registry.h"

static bool is_polymorphic(trace_id destruction) {
  return depot_get(destruction)->event == EVENT_DESTROY;
}

static const struct vptrsan_class *class_of(const struct mark *mark) {
  const uint32_t tag = depot_get(mark->trace)->tag;
  return is_polymorphic(mark->trace) ? vtable_class(&vtables.records[tag])
                                     : classes_numbered(tag & ((1 << DESTROYING_SKEW_SHIFT) - 1));
}

static uintptr_t start_of(const struct mark *mark) {
  return mark->object +
         (is_polymorphic(mark->trace) ? 0 : depot_get(mark->trace)->tag >> DESTROYING_SKEW_SHIFT);
}

bool destroyed_is_beside(uintptr_t begin, uintptr_t end) {
  const uintptr_t granule = round_down(begin, GRANULE);
  bool has_neighbour = false;
  for (uintptr_t half = granule; half < granule + GRANULE; half += MARK_ALIGNMENT) {
    struct mark mark;
    const struct vptrsan_class *c =
        marks_find(half, &mark) && !(mark.flags & MARK_IS_LIVE) ? class_of(&mark) : NULL;
    if (!c || start_of(&mark) + classes_marked_size(c) <= half)
      continue;
    if (begin < start_of(&mark) + classes_marked_size(c) && end > start_of(&mark))
      return false;
    has_neighbour = true;
  }
  return has_neighbour;
}

/* Returns whether only a constructor can bring the object back. Programs refill the others by
 * stores, and such a store revives them. */
static bool needs_constructor(const struct mark *mark, const struct vptrsan_class *c) {
  if (is_polymorphic(mark->trace) || mark->flags & VPTRSAN_DESTRUCTION_DELETES)
    return true;
  const bool was_released =
      mark->flags & VPTRSAN_DESTRUCTION_RELEASES && !(mark->flags & VPTRSAN_DESTRUCTION_IS_OPEN);
  return !(c->flags & VPTRSAN_CLASS_IS_AGGREGATE) &&
         (was_released || c->flags & VPTRSAN_CLASS_IS_STANDARD);
}

/* Finds the step of the path that names the destroyed object. Earlier steps may name whatever holds
 * it, such as a pool's slot. A path that starts inside one of its members names it in part. */
static void match_path(struct member_verdict *verdict, size_t offset) {
  const struct vptrsan_class *c = verdict->actual;
  const struct vptrsan_step *steps = vptrsan_path_steps(verdict->use.path);
  for (size_t i = 0; i < verdict->use.path->steps; i++) {
    struct vptrsan_member part;
    if (paths_names_whole(c, &steps[i], offset, &part)) {
      verdict->step = &steps[i];
      verdict->names_whole = true;
      verdict->names_header = part.flags & VPTRSAN_MEMBER_IS_AGGREGATE && part.offset == 0;
      return;
    }
  }
  if (paths_is_nested(c, steps, offset))
    verdict->step = steps;
}

static bool is_write_an_error(const struct member_verdict *verdict, const struct mark *mark) {
  const unsigned path = verdict->use.path->flags;
  const bool is_link = path & VPTRSAN_PATH_LINKS;
  const bool may_build = verdict->names_header || !needs_constructor(mark, verdict->actual);
  if (verdict->step && (path & VPTRSAN_PATH_CONSTRUCTS || (!is_link && may_build))) {
    marks_clear(verdict->object, verdict->actual->data_size);
    return false;
  }
  if (verdict->names_whole && !is_link && !(mark->flags & VPTRSAN_DESTRUCTION_IS_OPEN))
    return true;
  if (verdict->names_whole)
    marks_change_flags(mark, MARK_IS_LINKED | (is_link ? VPTRSAN_DESTRUCTION_RELEASES : 0), 0);
  return false;
}

static enum member_state state_of(const struct member_verdict *verdict, const struct mark *mark) {
  const unsigned path = verdict->use.path->flags;
  const bool destroys =
      path & VPTRSAN_PATH_DESTROYS && verdict->names_whole &&
      (path & VPTRSAN_PATH_CALLS ? !verdict->step->size
                                 : verdict->step == vptrsan_path_steps(verdict->use.path));
  if (path & VPTRSAN_PATH_WRITES && !is_write_an_error(verdict, mark))
    return MEMBER_USABLE;
  if (destroys)
    return MEMBER_DESTROYED_TWICE;
  if (!verdict->step || mark->flags & VPTRSAN_DESTRUCTION_IS_OPEN || path & VPTRSAN_PATH_CONSTRUCTS)
    return MEMBER_USABLE;
  if (!(path & VPTRSAN_PATH_CALLS) || path & (VPTRSAN_PATH_CALLS_STANDARD | VPTRSAN_PATH_DESTROYS))
    return MEMBER_DESTROYED;
  /* The function may refill the object, or fetch a pool's link. Its own accesses are judged. */
  return verdict->names_whole && needs_constructor(mark, verdict->actual) &&
                 !(mark->flags & MARK_IS_LINKED)
             ? MEMBER_DESTROYED
             : MEMBER_USABLE;
}

static trace_id construction_of(const struct mark *mark, const struct vptrsan_class *c) {
  if (is_polymorphic(mark->trace))
    return record_construction(registry_get(mark->object));
  return mark->flags & VPTRSAN_DESTRUCTION_OF_MEMBER ? 0 : placements_find(start_of(mark), c->size);
}

struct member_verdict destroyed_classify(struct member_use use, uintptr_t at,
                                         const struct mark *mark) {
  struct member_verdict verdict = {.use = use,
                                   .object = start_of(mark),
                                   .actual = class_of(mark),
                                   .cause = mark->trace,
                                   .was_member = mark->flags & VPTRSAN_DESTRUCTION_OF_MEMBER};
  const size_t offset = (use.path->flags & VPTRSAN_PATH_CALLS ? use.address : at) - verdict.object;
  if (!verdict.actual || offset >= verdict.actual->data_size)
    return verdict;
  match_path(&verdict, offset);
  verdict.state = state_of(&verdict, mark);
  if (verdict.state != MEMBER_USABLE)
    verdict.constructed = construction_of(mark, verdict.actual);
  return verdict;
}

static bool is_still_destroyed(const struct member_verdict *verdict) {
  const struct mark mark = {.object = round_down(verdict->object, MARK_ALIGNMENT),
                            .trace = verdict->cause};
  const size_t size = verdict->object - mark.object + classes_marked_size(verdict->actual);
  if (is_polymorphic(mark.trace)) {
    /* Any constructor would have stored a vptr. */
    const uintptr_t vptr = word_at(mark.object);
    if (verdict->names_whole)
      return vptr == TOMBSTONE || !vtables_is_valid_vptr(vptr);
    if (vptr == TOMBSTONE)
      return marks_bytes_are_unchanged(&mark, size);
  }
  /* An owner's destructor removes its members' marks before it returns. */
  return marks_bytes_are_unchanged(&mark, size) &&
         (verdict->was_member || !unchecked_code_may_build(verdict->actual, verdict->constructed));
}

bool destroyed_confirm(const struct member_verdict *verdict) {
  if (is_still_destroyed(verdict))
    return true;
  marks_clear(verdict->object, verdict->actual->data_size);
  return false;
}
