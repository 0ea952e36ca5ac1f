/* report/describe_array.c: words an index or a string that has left its array. */
#include "report/describe_array.h"
#include "objects/layout.h"
#include "report/describe_object.h"
#include "report/describe_place.h"
#include "report/draw.h"

static const struct vptrsan_class *owner_of(const struct vptrsan_array_site *site) {
  return site->owner ? (const struct vptrsan_class *)((const char *)site + site->owner) : NULL;
}

static void add_array_name(struct text *out, const struct vptrsan_array_site *site) {
  if (site->kind == VPTRSAN_ARRAY_STRING)
    text_add(out, "the string");
  else if (site->owner)
    text_add(out, "%.*s::%s", SLICE_ARGS(layout_name(owner_of(site))), (const char *)(site + 1));
  else
    text_add(out, "'%s'", (const char *)(site + 1));
}

static void add_index(struct text *out, const struct fault *fault) {
  const struct array_fault *array = fault->array;
  const long unit = array->site->element_size, offset = (long)(fault->address - array->array);
  const size_t count = array->size / array->site->element_size;
  if (fault->function)
    text_add(out, " The string runs past ");
  else /* The quotient is rounded down, also below zero. */
    text_add(out, " Index %ld is outside ", offset / unit - (offset % unit < 0));
  add_array_name(out, array->site);
  text_add(out, ", which has %zu element%s.", count, count == 1 ? "" : "s");
}

static void add_victim(struct text *out, const struct vptrsan_class *owner, size_t offset) {
  const struct vptrsan_member *victim = NULL;
  /* A write that starts in padding goes on into the next member. */
  FOR_EACH_MEMBER(member, owner) {
    if (!victim && layout_is_part(member) && member->kind != VPTRSAN_MEMBER_BASE &&
        offset < (size_t)member->offset + member->size)
      victim = member;
  }
  if (!victim)
    text_add(out, " The access lands outside the members of that %.*s.",
             SLICE_ARGS(layout_name(owner)));
  else if (victim->kind == VPTRSAN_MEMBER_VPTR)
    text_add(out, " The access lands on a vptr.");
  else
    text_add(out, " The access lands %s %s.",
             offset < victim->offset ? "in the padding before" : "in",
             vptrsan_class_string(owner, victim->name));
}

void describe_array(struct finding *f) {
  const struct fault *fault = f->fault;
  const struct vptrsan_class *owner = owner_of(fault->array->site);
  const uintptr_t object = fault->array->array - fault->array->site->offset;
  describe_bad_access(f);
  add_index(&f->words, fault);
  if (owner && f->kind == KIND_INTRA_OBJECT_OVERFLOW)
    add_victim(&f->words, owner, fault->address - object);
  f->sentence = finding_take_words(f);
  describe_place(f, fault->address);
  if (!owner)
    return;
  f->class_name = layout_name(owner);
  if (is_within(fault->address, object, owner->size))
    draw_class(f, object, owner, fault->address, max_size(fault->size, 1), "  <- here");
  else
    draw_class(f, object, owner, fault->array->array, 1, "  <- from here");
}
