/* objects/classes.h: finds class records, and compares the classes that they describe.
 * Any thread may call in; the searches take the lock of the instrumented modules. Another thread
 * may unload a record's library at any time, so the records that they return are copies. */
#pragma once
#include "shadow/globals.h"

/* Returns a copy of `c` that is never freed; equal records share one. Returns null if `c` is null
 * or the table is full. The caller holds the lock of the instrumented modules. */
const struct vptrsan_class *classes_keep(const struct vptrsan_class *c);

struct vtable_facts {
  const struct vptrsan_class *definition; /* Null if no instrumented file defined the vtable. */
  /* The index of the first of the two destructor slots, or -1. */
  int32_t destructor_slot;
};
/* Returns what the instrumented modules' tables say of the vtable that `vptr` points into. */
struct vtable_facts classes_find_vtable(uintptr_t vptr);
/* Returns a record of exactly this definition, or null. */
const struct vptrsan_class *classes_find(const struct vptrsan_identity *identity);
/* Returns the first record of any module for which `is_wanted` returns true, or null. */
const struct vptrsan_class *classes_find_if(bool (*is_wanted)(const struct vptrsan_class *c,
                                                              const void *context),
                                            const void *context);

/* Loops over a module's records. It skips the padding that a linker leaves between them. */
#define FOR_EACH_CLASS(c, module)                                                                  \
  for (const struct vptrsan_class *c = (module)->classes.begin;                                    \
       (const void *)(c) < (module)->classes.end;                                                  \
       (c) = (const void *)((const char *)(c) + max_size((c)->record_size, sizeof(uint64_t))))     \
    if ((c)->record_size)

/* A class's number is its position in this hash table. Probes end in the spare entries after it. */
enum { CLASS_NUMBERS = 1 << 17, SPARE_CLASS_NUMBERS = 256 };
extern __attribute__((visibility("hidden")))
const struct vptrsan_class *classes_by_number[1 + CLASS_NUMBERS + SPARE_CLASS_NUMBERS];

/* Returns a lasting copy of the class with this number, or null for 0. */
ALWAYS_INLINE const struct vptrsan_class *classes_numbered(uint32_t number) {
  /* The load pairs with the store that adds a number. */
  return __atomic_load_n(&classes_by_number[number], __ATOMIC_ACQUIRE);
}

KEEPS_REGISTERS uint32_t classes_number_slow(const struct vptrsan_class *c);

/* Returns a number for a class that has an identity, which fits in the tag of a trace. It is 0 if
 * the table is full. A class that has a number already costs no lock. */
ALWAYS_INLINE uint32_t classes_number(const struct vptrsan_class *c) {
  const struct vptrsan_identity *wanted = vptrsan_class_subobjects(c);
  const uint32_t number = 1 + wanted->id % CLASS_NUMBERS;
  const struct vptrsan_class *known = classes_numbered(number);
  const struct vptrsan_identity *found = known ? vptrsan_class_subobjects(known) : NULL;
  return likely(found && found->id == wanted->id && found->shape == wanted->shape &&
                found->order == wanted->order && known->flags == c->flags)
             ? number
             : classes_number_slow(c);
}

/* Returns how many bytes the mark of a destroyed object covers. A class's tail padding may hold
 * another object's members, so it counts only as far as the end of a granule. */
ALWAYS_INLINE size_t classes_marked_size(const struct vptrsan_class *c) {
  return min_size(round_up(c->data_size, VPTRSAN_GRANULE), c->size);
}

enum type_match {
  MATCH_YES,
  MATCH_OTHER_CLASS,
  MATCH_OTHER_OFFSET, /* The object is of that class, but not at this address. */
  MATCH_OTHER_LAYOUT,
  MATCH_OTHER_VTABLE, /* The constructor and the vtable disagree on the object's layout. */
};

/* Returns whether an object of class `actual` has `expected` at `offset`. With `exactly`,
 * `expected` must be the class of the complete object. A class with no recorded layout matches
 * anything. If a subobject has the expected class's name, `*found` receives its identity. */
enum type_match classes_match(const struct vptrsan_class *actual,
                              const struct vptrsan_class *expected, int64_t offset, bool exactly,
                              const struct vptrsan_identity **found);

static inline const struct vptrsan_class *site_expected(const struct vptrsan_site *site) {
  return site->expected ? (const struct vptrsan_class *)((const char *)site + site->expected)
                        : NULL;
}
