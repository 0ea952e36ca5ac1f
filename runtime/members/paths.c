/* members/paths.c: compares the steps of a path with a class record. */
#include "members/paths.h"
#include "objects/layout.h"

bool paths_find_part(const struct vptrsan_class *c, const struct vptrsan_step *step, size_t offset,
                     struct vptrsan_member *part) {
  if (c->hash == step->class_hash && paths_step_reaches(step, 0, offset)) {
    *part = (struct vptrsan_member){.size = c->size};
    return true;
  }
  FOR_EACH_MEMBER(base, c) {
    if (base->hash == step->class_hash && base->kind == VPTRSAN_MEMBER_BASE &&
        paths_step_reaches(step, base->offset, offset)) {
      *part = *base;
      return true;
    }
  }
  return false;
}

bool paths_names_whole(const struct vptrsan_class *c, const struct vptrsan_step *step,
                       size_t offset, struct vptrsan_member *part) {
  if (!paths_find_part(c, step, offset, part))
    return false;
  if (part->hash)
    return step->class_size <= c->size;
  const bool has_id = !step->size && step->field_hash;
  return step->class_size == min_size(c->size, UINT16_MAX) &&
         (!has_id || step->field_hash == (uint16_t)vptrsan_class_subobjects(c)->id);
}

bool paths_is_nested(const struct vptrsan_class *c, const struct vptrsan_step *step,
                     size_t offset) {
  FOR_EACH_MEMBER(nested, c) {
    if (nested->hash == step->class_hash && nested->kind == VPTRSAN_MEMBER_NESTED &&
        is_within(offset, nested->offset, nested->size) && step->class_size <= nested->size)
      return true;
  }
  return false;
}
