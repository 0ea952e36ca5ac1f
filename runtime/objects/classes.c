/* objects/classes.c: finds class records, and compares the classes that they describe. */
#include "objects/classes.h"
#include "base/bytes.h"
#include "os/output.h"
#include "os/pages.h"
#include "shadow/instrumented.h"

enum { COPY_SLOTS = 1 << 20 };
#define COPY_BYTES (4 * GB)

/* This table holds the copies that classes_keep makes. The lock of the instrumented modules guards
 * it and the two counts. */
static struct copies {
  const struct vptrsan_class *by_hash[COPY_SLOTS];
  _Alignas(uint64_t) char bytes[COPY_BYTES];
} *copies;
static size_t copied_bytes, copy_count;

static struct slice bytes_of(const struct vptrsan_class *c) {
  return (struct slice){(const char *)c, c->record_size};
}

const struct vptrsan_class *classes_keep(const struct vptrsan_class *c) {
  if (!c)
    return NULL;
  pages_reserve_once((void **)&copies, sizeof *copies, "class records");
  uint64_t hash = 0;
  for (size_t at = 0; at < c->record_size; at += sizeof hash)
    hash = (hash ^ word_at((uintptr_t)c + at)) * HASH_MULTIPLIER;
  size_t slot = (hash >> 32) % COPY_SLOTS;
  while (copies->by_hash[slot] && !slice_equals(bytes_of(copies->by_hash[slot]), bytes_of(c)))
    slot = (slot + 1) % COPY_SLOTS;
  if (copies->by_hash[slot])
    return copies->by_hash[slot];
  const size_t at = __atomic_fetch_add(&copied_bytes, c->record_size, __ATOMIC_RELAXED);
  if (++copy_count > COPY_SLOTS / 2 || at + c->record_size > COPY_BYTES) {
    static bool has_told;
    output_unchecked(&has_told,
                     "over %d class definitions have been loaded. The class of an object "
                     "of a further one is not checked.",
                     COPY_SLOTS / 2);
    return NULL;
  }
  bytes_copy(copies->bytes + at, c, c->record_size);
  return copies->by_hash[slot] = (const struct vptrsan_class *)(copies->bytes + at);
}

struct vtable_facts classes_find_vtable(uintptr_t vptr) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  const struct vptrsan_vtable *table = instrumented_find_vtable(vptr);
  struct vtable_facts facts = {table ? classes_keep(offset_target(&table->definition)) : NULL, -1};
  if (table && table->destructor >= 0)
    facts.destructor_slot =
        (int32_t)(((uintptr_t)offset_target(&table->begin) + (size_t)table->destructor - vptr) /
                  sizeof vptr);
  instrumented_unlock(is_outermost);
  return facts;
}

const struct vptrsan_class *classes_find_if(bool (*is_wanted)(const struct vptrsan_class *c,
                                                              const void *context),
                                            const void *context) {
  const struct vptrsan_class *found = NULL;
  bool is_outermost;
  for (const struct vptrsan_module *module = instrumented_lock(&is_outermost); module && !found;
       module = module->next)
    FOR_EACH_CLASS(c, module) {
      if (!found && c->subobjects && is_wanted(c, context))
        found = classes_keep(c);
    }
  instrumented_unlock(is_outermost);
  return found;
}

static bool has_identity(const struct vptrsan_class *c, const void *context) {
  const struct vptrsan_identity *own = vptrsan_class_subobjects(c), *wanted = context;
  return own->id == wanted->id && own->shape == wanted->shape && own->order == wanted->order;
}

const struct vptrsan_class *classes_find(const struct vptrsan_identity *identity) {
  return classes_find_if(has_identity, identity);
}

const struct vptrsan_class *classes_by_number[1 + CLASS_NUMBERS + SPARE_CLASS_NUMBERS];

/* Returns the class's position, or else the empty one at which the search ends. */
static uint32_t find_number(const struct vptrsan_class *c) {
  const struct vptrsan_identity *identity = vptrsan_class_subobjects(c);
  uint32_t number = 1 + identity->id % CLASS_NUMBERS;
  for (const struct vptrsan_class *known; (known = classes_numbered(number)); number++)
    if (likely(has_identity(known, identity) && known->flags == c->flags))
      break;
  return number;
}

static COLD_NOINLINE uint32_t add_number(const struct vptrsan_class *c) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  uint32_t number = find_number(c);
  if (number < COUNT_OF(classes_by_number) - 1) {
    __atomic_store_n(&classes_by_number[number], classes_keep(c), __ATOMIC_RELEASE);
  } else {
    static bool has_told;
    output_unchecked(&has_told,
                     "objects of about %d classes have been destroyed. The uses of destroyed "
                     "objects of further ones are not checked.",
                     CLASS_NUMBERS);
    number = 0;
  }
  instrumented_unlock(is_outermost);
  return number;
}

KEEPS_REGISTERS uint32_t classes_number_slow(const struct vptrsan_class *c) {
  const uint32_t number = find_number(c);
  const struct vptrsan_class *known = classes_numbered(number);
  return likely(known && has_identity(known, vptrsan_class_subobjects(c))) ? number : add_number(c);
}

enum type_match classes_match(const struct vptrsan_class *actual,
                              const struct vptrsan_class *expected, int64_t offset, bool exactly,
                              const struct vptrsan_identity **found) {
  if (!actual || !actual->subobjects || !expected)
    return MATCH_YES;
  const struct vptrsan_identity *wanted = vptrsan_class_subobjects(expected);
  enum type_match match = MATCH_OTHER_CLASS;
  for (size_t i = 0; i < (exactly ? 1 : actual->subobjects); i++) {
    const struct vptrsan_identity *part = &vptrsan_class_subobjects(actual)[i];
    if (part->id != wanted->id)
      continue;
    *found = part;
    if (!vptrsan_layouts_agree(part, wanted))
      return MATCH_OTHER_LAYOUT;
    if (part->offset == offset)
      return MATCH_YES;
    match = MATCH_OTHER_OFFSET;
  }
  return match;
}
