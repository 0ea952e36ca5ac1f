/* objects/disputes.c: remembers the classes that the loaded files define in more than one way. */
#include "objects/disputes.h"
#include "objects/classes.h"
#include "os/pages.h"

enum { FIRST_CAPACITY = 1 << 10 };

/* This hash table holds the first definition that was seen of each class, by the class's id. */
static struct definition {
  struct vptrsan_identity identity;
  bool is_disputed;
} *definitions;
static size_t capacity, count;

static struct definition *place_of(uint64_t id) {
  size_t at = id % capacity;
  while (definitions[at].identity.id && definitions[at].identity.id != id)
    at = (at + 1) % capacity;
  return &definitions[at];
}

static void grow(void) {
  struct definition *const old = definitions;
  const size_t old_capacity = capacity;
  capacity = max_size(4 * capacity, FIRST_CAPACITY);
  definitions = pages_reserve(capacity * sizeof *definitions, "class records");
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].identity.id)
      *place_of(old[i].identity.id) = old[i];
  if (old)
    pages_unreserve(old, old_capacity * sizeof *old);
}

bool disputes_add_module(const struct vptrsan_module *module) {
  bool has_new_dispute = false;
  FOR_EACH_CLASS(c, module) {
    if (!c->subobjects || c->flags & VPTRSAN_CLASS_IS_INTERNAL)
      continue;
    if (2 * count >= capacity)
      grow();
    const struct vptrsan_identity *own = vptrsan_class_subobjects(c);
    struct definition *first = place_of(own->id);
    if (!first->identity.id) {
      first->identity = *own;
      count++;
    } else if (!first->is_disputed && !vptrsan_layouts_agree(&first->identity, own)) {
      first->is_disputed = has_new_dispute = true;
    }
  }
  return has_new_dispute;
}

bool disputes_concern(const struct vptrsan_class *c) {
  for (size_t i = 0; c && capacity && i < c->subobjects; i++)
    if (place_of(vptrsan_class_subobjects(c)[i].id)->is_disputed)
      return true;
  return false;
}
