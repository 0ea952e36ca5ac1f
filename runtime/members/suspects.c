/* members/suspects.c: finds the use of a member that a live polymorphic object does not have. */
#include "members/suspects.h"
#include "members/paths.h"
#include "objects/layout.h"
#include "objects/registry.h"

/* A mark starts at a vptr, and its detail counts the harmless uses that are left. After a downcast,
 * the high bits of the detail hold the base's offset in granules. The mark of a disputed layout has
 * no trace. */
enum { DOWNCAST_USES_BITS = 6, DOWNCAST_USES = (1 << DOWNCAST_USES_BITS) - 1 };
enum { DISPUTED_USES = (1 << MARK_DETAIL_BITS) - 1 };

void suspects_mark_downcast(uintptr_t vptr_at, const struct vptrsan_class *derived,
                            size_t base_offset, const struct frame_record *frame) {
  if (derived->data_size <= base_offset || base_offset % GRANULE ||
      base_offset / GRANULE >> (MARK_DETAIL_BITS - DOWNCAST_USES_BITS))
    return;
  const trace_id trace = depot_capture(frame, EVENT_MARK, classes_number(derived));
  if (trace)
    marks_set_live(vptr_at, max_size(derived->data_size - base_offset, GRANULE + 1), trace,
                   (uint32_t)(base_offset / GRANULE << DOWNCAST_USES_BITS | DOWNCAST_USES));
}

KEEPS_REGISTERS void suspects_mark_disputed(uintptr_t vptr_at, const struct vptrsan_class *c) {
  if (shadow_is_mapped && c && c->data_size > GRANULE)
    marks_set_live(vptr_at, c->data_size, 0, DISPUTED_USES);
}

/* Looks for a member of the derived class that the object has in no class of that name. A sibling
 * of the cast's source does not count: it may be under construction, with the vptr yet to change.
 */
static bool uses_other_class(struct member_verdict *verdict, const struct vptrsan_step *step,
                             uintptr_t at, uintptr_t vptr_at) {
  struct vptrsan_member part, own;
  return paths_find_part(verdict->expected, step, at - verdict->expected_at, &part) &&
         is_within(vptr_at, verdict->expected_at + part.offset, part.size) &&
         !paths_find_part(verdict->actual, step, at - verdict->object, &own);
}

/* Returns whether `c` has the step's field where the step expects it. A field that has only been
 * renamed counts. */
static bool has_field(const struct vptrsan_class *c, const struct vptrsan_step *step, size_t part) {
  bool has_place = false, has_name = false;
  FOR_EACH_MEMBER(field, c) {
    if (field->kind != VPTRSAN_MEMBER_FIELD)
      continue;
    const bool is_there =
        field->offset == part + step->offset && min_size(field->size, UINT16_MAX) == step->size;
    const bool is_named = (uint16_t)field->hash == step->field_hash;
    if (is_there && is_named)
      return true;
    has_place |= is_there;
    has_name |= is_named;
  }
  return has_place && !has_name;
}

static bool uses_other_layout(struct member_verdict *verdict, const struct vptrsan_step *step,
                              uintptr_t at) {
  struct vptrsan_member part;
  if (!step->size || !step->field_hash ||
      !paths_find_part(verdict->actual, step, at - verdict->object, &part))
    return false;
  verdict->expected_at = verdict->object + part.offset;
  return !has_field(verdict->actual, step, part.offset);
}

struct member_verdict suspects_classify(struct member_use use, uintptr_t at,
                                        const struct mark *mark) {
  const uint32_t detail = marks_detail(mark);
  const uint64_t record = registry_get(mark->object);
  const struct vtable_record *vtable = record_vtable(record);
  struct member_verdict verdict = {
      .use = use,
      .object = mark->object - (uintptr_t)vtable->offset,
      .actual = vtable_class(vtable),
      .expected = mark->trace ? classes_numbered(depot_get(mark->trace)->tag) : NULL,
      .expected_at = mark->object - (detail >> DOWNCAST_USES_BITS) * GRANULE,
      .constructed = record_construction(record),
      .cause = mark->trace};
  const bool is_live = *shadow_of(mark->object) & VPTRSAN_SHADOW_VPTR &&
                       record_is_current(record, mark->object, word_at(mark->object));
  if (!is_live || !verdict.actual || !verdict.actual->size ||
      !(detail & (mark->trace ? DOWNCAST_USES : DISPUTED_USES))) {
    marks_clear(at, 1);
    return verdict;
  }
  const uintptr_t used = use.path && use.path->flags & VPTRSAN_PATH_CALLS ? use.address : at;
  for (size_t i = 0;
       use.path && !(use.path->flags & VPTRSAN_PATH_CONSTRUCTS) && i < use.path->steps; i++) {
    verdict.step = &vptrsan_path_steps(use.path)[i];
    if (verdict.expected ? uses_other_class(&verdict, verdict.step, used, mark->object)
                         : !mark->trace && uses_other_layout(&verdict, verdict.step, used)) {
      verdict.state = verdict.expected ? MEMBER_OF_OTHER_CLASS : MEMBER_OF_OTHER_LAYOUT;
      return verdict;
    }
  }
  marks_set_detail(mark, detail - 1);
  return verdict;
}

static bool is_expected_definition(const struct vptrsan_class *c, const void *context) {
  const struct member_verdict *verdict = context;
  const struct vptrsan_identity *nearest;
  return c->hash == verdict->step->class_hash &&
         min_size(c->size, UINT16_MAX) == verdict->step->class_size &&
         has_field(c, verdict->step, 0) &&
         classes_match(verdict->actual, c, (int64_t)(verdict->expected_at - verdict->object), false,
                       &nearest) == MATCH_OTHER_LAYOUT;
}

bool suspects_confirm_layout(struct member_verdict *verdict) {
  verdict->expected = classes_find_if(is_expected_definition, verdict);
  return verdict->expected;
}
