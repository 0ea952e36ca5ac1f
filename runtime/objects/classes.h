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
