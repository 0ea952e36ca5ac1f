/* objects/classes.h: finds class records, and compares the classes that they describe. Another
 * thread may unload a record's library at any time, so the records that it returns are copies. */
#pragma once
#include "shadow/globals.h"

/* Returns a copy that lasts for good; equal records share one. Null stays null. The caller holds
 * the lock of the instrumented modules. */
const struct vptrsan_class *classes_keep(const struct vptrsan_class *c);

struct vtable_facts {
  const struct vptrsan_class *definition; /* Null if no instrumented file defined the vtable. */
  int32_t destructor_slot;                /* The first of two, or -1. */
};
struct vtable_facts classes_find_vtable(uintptr_t vptr);
/* A record of exactly this definition, or null. */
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

/* Returns a number for a class that has an identity, which fits in the tag of a trace. It is 0 if
 * the table is full. A class that has a number already costs no lock. */
uint32_t classes_number(const struct vptrsan_class *c);
/* Returns a lasting copy of the class with this number, or null for 0. */
const struct vptrsan_class *classes_numbered(uint32_t number);

enum type_match {
  MATCH_YES,
  MATCH_OTHER_CLASS,
  MATCH_OTHER_OFFSET, /* The object is of that class, but not at this address. */
  MATCH_OTHER_LAYOUT,
  MATCH_OTHER_VTABLE, /* The object's constructor and its vtable disagree on its layout. */
};

/* Whether `expected` lies at `offset` in an object of class `actual`; with `exactly`, whether it is
 * the whole object. A class without a layout fits anything. `*found` is the nearest miss. */
enum type_match classes_match(const struct vptrsan_class *actual,
                              const struct vptrsan_class *expected, int64_t offset, bool exactly,
                              const struct vptrsan_identity **found);

static inline const struct vptrsan_class *site_expected(const struct vptrsan_site *site) {
  return site->expected ? (const struct vptrsan_class *)((const char *)site + site->expected)
                        : NULL;
}
