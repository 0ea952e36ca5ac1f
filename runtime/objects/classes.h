/* objects/classes.h: the instrumented modules, and the class records in them.
 * The loader's lock orders additions and removals; readers take none. */
#pragma once
#include "shadow/globals.h"

void classes_add_module(struct vptrsan_module *module);
void classes_remove_module(struct vptrsan_module *module);
/* The list goes on through `next`. */
const struct vptrsan_module *classes_modules(void) CORE_API(classes_modules);

/* The table that holds an address point, or null if no instrumented file defined it. */
const struct vptrsan_vtable *classes_find_vtable(uintptr_t vptr);
/* A record of exactly this definition, or null. */
const struct vptrsan_class *classes_find(const struct vptrsan_identity *identity);

enum fit {
  FIT_YES,
  FIT_OTHER_CLASS,
  FIT_OTHER_OFFSET, /* The object is of that class, but not at this address. */
  FIT_OTHER_LAYOUT,
  FIT_OTHER_VTABLE, /* The object's constructor and its vtable disagree on its layout. */
};

/* Whether `expected` lies at `offset` in an object of class `actual`; with `exactly`, whether it is
 * the whole object. A class without a layout fits anything. `*found` is the nearest miss. */
enum fit classes_fit(const struct vptrsan_class *actual, const struct vptrsan_class *expected,
                     int64_t offset, bool exactly, const struct vptrsan_identity **found);

static inline const struct vptrsan_class *site_expected(const struct vptrsan_site *site) {
  return site->expected ? (const struct vptrsan_class *)((const char *)site + site->expected)
                        : NULL;
}
