/* objects/struct_users.h: remembers which loaded source files share which structs, and finds those
 * that disagree. Only modules' constructors and destructors call in, which the loader runs one at a
 * time. */
#pragma once
#include "objects/shared_structs.h"

struct struct_conflict {
  const struct vptrsan_class *layouts[2];
  const struct vptrsan_module *modules[2];
  const char *function; /* Its symbol is known only if it is bound across modules. */
};

/* Returns the symbol with this hash by which `user` reaches a function of `provider`, or null. */
typedef const char *struct_users_binder(const struct vptrsan_module *user,
                                        const struct vptrsan_module *provider, vptrsan_taker hash);

/* Adds a module, and calls `report` once for each definition that conflicts with an earlier one. */
void struct_users_add(const struct vptrsan_module *module, struct_users_binder *find_binding,
                      void (*report)(const struct struct_conflict *conflict, const void *context),
                      const void *context);
void struct_users_remove(const struct vptrsan_module *module);
