/* members/destroyed.c: marks destroyed objects, and judges their uses. */
#include "members/destroyed.h"
#include "members/paths.h"
#include "members/unchecked_code.h"
#include "objects/registry.h"

/* The placement of an object that has no vptr. From its lowest bit, an entry holds the trace, a
 * flag for an object that has since been destroyed, how many destructors are running at this
 * address, and the size. Each half of a granule has a table. */
#define HAS_ENDED ((uint64_t)1 << TRACE_ID_BITS)
#define ONE_DESTRUCTOR (HAS_ENDED << 1)
#define DESTRUCTORS (0xff * ONE_DESTRUCTOR)
enum { PLACED_SIZE_SHIFT = 32 };
static word_table placements[2];

static uint64_t **table_for(uintptr_t object) { return placements[object / MARK_ALIGNMENT % 2]; }

void destroyed_note_placement(uintptr_t object, size_t size, trace_id trace) {
  *word_table_make(table_for(object), object) = (uint64_t)size << PLACED_SIZE_SHIFT | trace;
  marks_clear(object, size);
}

void destroyed_note_beginning(uintptr_t object) {
  uint64_t *placement = word_table_make(table_for(object), object);
  if (~*placement & DESTRUCTORS)
    *placement += ONE_DESTRUCTOR;
}

/* A member at the start of an object shares its address, so the size must match too. */
static bool is_placement_of(uint64_t placement, const struct vptrsan_class *c) {
  return placement >> PLACED_SIZE_SHIFT == c->size;
}

void destroyed_mark(uintptr_t object, const struct vptrsan_class *c, unsigned how, trace_id trace) {
  uint64_t *placement =
      c->flags & VPTRSAN_CLASS_IS_STANDARD ? NULL : word_table_find(table_for(object), object);
  if (c->flags & VPTRSAN_CLASS_MAY_RELEASE_ITSELF &&
      !(how & (VPTRSAN_DESTRUCTION_DELETES | VPTRSAN_DESTRUCTION_OF_MEMBER))) {
    /* A new-expression in this storage has reset the count. */
    if (!placement || !(*placement & DESTRUCTORS))
      return;
    *placement -= ONE_DESTRUCTOR;
    if (!registry_is_still_mapped(object))
      return;
  }
  /* A placement that has ended once was that of an earlier object. */
  if (placement && is_placement_of(*placement, c))
    *placement = *placement & HAS_ENDED ? *placement & DESTRUCTORS : *placement | HAS_ENDED;
  if (trace)
    marks_set_destroyed(object, c->data_size, trace, how);
}

void destroyed_mark_polymorphic(uintptr_t vptr_at, unsigned how) {
  const uint64_t record = registry_get(vptr_at);
  const struct trace *end = record & RECORD_ENDED ? depot_get(record_end(record)) : NULL;
  /* The tombstone shows that the storage is still the object's. */
  if (!end || end->event != EVENT_DESTROY || shadow_is_poison(vptr_at) ||
      word_at(vptr_at) != TOMBSTONE)
    return;
  const struct vtable_record *vtable = &vtables.records[end->tag];
  const struct vptrsan_class *c = vtable_class(vtable);
  if (c && c->size)
    marks_set_destroyed(vptr_at - (uintptr_t)vtable->offset, c->data_size, record_end(record), how);
}

static bool is_polymorphic(trace_id destruction) {
  return depot_get(destruction)->event == EVENT_DESTROY;
}

static const struct vptrsan_class *class_of(const struct mark *mark) {
  const uint32_t tag = depot_get(mark->trace)->tag;
  return is_polymorphic(mark->trace) ? vtable_class(&vtables.records[tag]) : classes_numbered(tag);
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
    /* A holder may be another instance of the same template, but it is then larger. */
    if (paths_find_part(c, &steps[i], offset, &part) &&
        (part.hash ? steps[i].class_size <= c->size
                   : steps[i].class_size == min_size(c->size, UINT16_MAX))) {
      verdict->step = &steps[i];
      verdict->names_whole = true;
      return;
    }
  }
  if (paths_is_nested(c, steps, offset))
    verdict->step = steps;
}

static bool is_write_an_error(const struct member_verdict *verdict, const struct mark *mark) {
  const unsigned path = verdict->use.path->flags;
  const bool is_link = path & VPTRSAN_PATH_LINKS;
  if (verdict->step &&
      (path & VPTRSAN_PATH_CONSTRUCTS || (!is_link && !needs_constructor(mark, verdict->actual)))) {
    marks_clear(mark->object, verdict->actual->data_size);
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
  const uint64_t placement = word_table_get(table_for(mark->object), mark->object);
  return is_placement_of(placement, c) && placement & HAS_ENDED ? placement & TRACE_ID_MASK : 0;
}

struct member_verdict destroyed_classify(struct member_use use, uintptr_t at,
                                         const struct mark *mark) {
  struct member_verdict verdict = {.use = use,
                                   .object = mark->object,
                                   .actual = class_of(mark),
                                   .cause = mark->trace,
                                   .was_member = mark->flags & VPTRSAN_DESTRUCTION_OF_MEMBER};
  const size_t offset = (use.path->flags & VPTRSAN_PATH_CALLS ? use.address : at) - mark->object;
  if (!verdict.actual || offset >= verdict.actual->data_size)
    return verdict;
  match_path(&verdict, offset);
  verdict.state = state_of(&verdict, mark);
  if (verdict.state != MEMBER_USABLE)
    verdict.constructed = construction_of(mark, verdict.actual);
  return verdict;
}

static bool is_still_destroyed(const struct member_verdict *verdict) {
  const struct mark mark = {.object = verdict->object, .trace = verdict->cause};
  if (is_polymorphic(mark.trace)) {
    /* Any constructor would have stored a vptr. */
    const uintptr_t vptr = word_at(mark.object);
    if (verdict->names_whole)
      return vptr == TOMBSTONE || !vtables_is_valid_vptr(vptr);
    if (vptr == TOMBSTONE)
      return marks_bytes_are_unchanged(&mark, verdict->actual->data_size);
  }
  /* An owner's destructor removes its members' marks before it returns. */
  return marks_bytes_are_unchanged(&mark, verdict->actual->data_size) &&
         (verdict->was_member || !unchecked_code_may_build(verdict->actual, verdict->constructed));
}

bool destroyed_confirm(const struct member_verdict *verdict) {
  if (is_still_destroyed(verdict))
    return true;
  marks_clear(verdict->object, verdict->actual->data_size);
  return false;
}
