/* members/paths.h: compares the steps of a path with a class record. It keeps no state. */
#pragma once
#include "members/member_use.h"

/* Returns whether the step names a member of the subobject at `part` that holds `offset`. */
static inline bool paths_step_reaches(const struct vptrsan_step *step, size_t part, size_t offset) {
  return step->size ? is_within(offset, part + step->offset, step->size) : offset == part;
}

/* Looks for `c` itself, or a base of it, in which the step reaches `offset`. Only the names of the
 * classes are compared. Returns the subobject's offset and size. */
bool paths_find_part(const struct vptrsan_class *c, const struct vptrsan_step *step, size_t offset,
                     struct vptrsan_member *part);
/* Does the same, but rules out another instance of the same template that holds `c`. */
bool paths_names_whole(const struct vptrsan_class *c, const struct vptrsan_step *step,
                       size_t offset, struct vptrsan_member *part);
/* Returns whether the step's class occurs inside the field of `c` that holds `offset`. */
bool paths_is_nested(const struct vptrsan_class *c, const struct vptrsan_step *step, size_t offset);
