/* objects/shared_structs.c: decides whether two source files disagree on a struct that they share.
 *
 * A library may keep private members after its public ones, or put reserved ones to use. So a
 * function that takes a pointer is harmed only by a member that has moved. */
#include "objects/shared_structs.h"
#include "objects/layout.h"

static bool is_last_field(const struct vptrsan_class *c, const struct vptrsan_member *field) {
  FOR_EACH_MEMBER(other, c) {
    if (other->kind == VPTRSAN_MEMBER_FIELD && other->offset > field->offset)
      return false;
  }
  return true;
}

/* Only its name shows that a member which is no array is reserved space. */
static bool is_reserved(struct slice name) {
  static const char *const words[] = {"reserved", "Reserved", "rsvd", "pad", "spare", "unused"};
  struct slice own = slice_last(&name, ':');
  while (slice_consume(&own, "m_") || slice_consume(&own, "_")) {
  }
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (slice_consume(&own, words[i]))
      return true;
  return slice_contains(own, "_reserved");
}

static bool has_moved(const struct vptrsan_class *left, const struct vptrsan_member *a,
                      const struct vptrsan_class *right, const struct vptrsan_member *b) {
  /* An array of reserved space gives up its start or its end to new members. */
  const bool is_array = (a->flags | b->flags) & VPTRSAN_MEMBER_IS_ARRAY;
  if (a->offset != b->offset)
    return !is_array || a->offset + a->size != b->offset + b->size;
  return a->size != b->size && !is_array && !(is_last_field(left, a) && is_last_field(right, b));
}

/* A name that occurs twice, as with unnamed members, says nothing. */
static const struct vptrsan_member *only_field_named(const struct vptrsan_class *c,
                                                     struct slice name) {
  const struct vptrsan_member *found = NULL;
  FOR_EACH_MEMBER(member, c) {
    if (member->kind != VPTRSAN_MEMBER_FIELD || !slice_equals(layout_string(c, member->name), name))
      continue;
    if (found)
      return NULL;
    found = member;
  }
  return slice_contains(name, "(unnamed)") ? NULL : found;
}

static bool has_moved_member(const struct vptrsan_class *left, const struct vptrsan_class *right) {
  FOR_EACH_MEMBER(a, left) {
    const struct slice name = layout_string(left, a->name);
    const struct vptrsan_member *b =
        a->kind == VPTRSAN_MEMBER_FIELD ? only_field_named(right, name) : NULL;
    if (b && has_moved(left, a, right, b) && only_field_named(left, name) && !is_reserved(name))
      return true;
  }
  return false;
}

static struct slice file_name_of(const struct vptrsan_class *c) {
  struct slice path = layout_string(c, c->definition);
  slice_last(&path, ':');
  return slice_last(&path, '/');
}

/* Returns whether the function depends on more than the places of the members. */
static bool depends_on_whole(struct struct_user a, vptrsan_taker first, struct struct_user b,
                             vptrsan_taker second) {
  /* A constructor is right for a struct whose members were only renamed, but not for a namesake. */
  if (first & VPTRSAN_TAKER_BUILDS &&
      (a.entry->identity.shape != b.entry->identity.shape ||
       !slice_equals(file_name_of(a.layout), file_name_of(b.layout))))
    return true;
  return a.layout->size != b.layout->size &&
         (first & VPTRSAN_TAKER_COPIES || first & second & VPTRSAN_TAKER_IS_INLINE);
}

vptrsan_taker shared_structs_find_conflict(struct struct_user a, struct struct_user b,
                                           shared_structs_linker *are_linked, void *context) {
  const vptrsan_taker *first = vptrsan_takers(a.entry), *const first_end = first + a.entry->takers;
  const vptrsan_taker *second = vptrsan_takers(b.entry), *const second_end =
                                                             second + b.entry->takers;
  int has_moved_members = -1; /* Most pairs of files share no function, and never need to know. */
  while (first < first_end && second < second_end) {
    const vptrsan_taker hash = *first & ~(vptrsan_taker)VPTRSAN_TAKER_FLAGS;
    if (hash == (*second & ~(vptrsan_taker)VPTRSAN_TAKER_FLAGS)) {
      if (has_moved_members < 0)
        has_moved_members = has_moved_member(a.layout, b.layout);
      if ((has_moved_members || depends_on_whole(a, *first, b, *second)) &&
          are_linked(*first, *second, context))
        return hash;
    }
    if (*first < *second)
      first++;
    else
      second++;
  }
  return 0;
}
