/* objects/layout.h: reads and prints class records, whose format is in abi.h. It keeps no state,
 * so the command-line tool shares it. A record from a file must be validated first. */
#pragma once
#include "base/text.h"
#include "vptrsan/abi.h"

#define FOR_EACH_MEMBER(member, c)                                                                 \
  for (const struct vptrsan_member *member = vptrsan_class_members(c);                             \
       (member) < vptrsan_class_members(c) + (c)->members; (member)++)

static inline struct slice layout_string(const struct vptrsan_class *c, uint32_t string) {
  return slice_of(vptrsan_class_string(c, string));
}
static inline struct slice layout_name(const struct vptrsan_class *c) {
  return layout_string(c, c->name);
}
/* Returns whether the member is a base, a vptr or a field, and so has a place in a drawing. */
static inline bool layout_is_part(const struct vptrsan_member *member) {
  return member->kind <= VPTRSAN_MEMBER_FIELD && member->size;
}

/* Returns the signature of the function in a vtable slot, or an empty slice if there is none. */
struct slice layout_slot(const struct vptrsan_class *c, uint64_t slot);
/* Returns the field that holds the byte at `offset`, or null. */
const struct vptrsan_member *layout_field_at(const struct vptrsan_class *c, size_t offset);

void layout_print(struct text *out, const struct vptrsan_class *c);
/* Prints two definitions side by side, and marks their first difference. */
void layout_print_difference(struct text *out, const struct vptrsan_class *left,
                             const struct vptrsan_class *right);
