/* objects/classes.c: the instrumented modules, and the class records in them. */
#include "objects/classes.h"

static struct vptrsan_module *modules;

void classes_add_module(struct vptrsan_module *module) {
  module->next = modules;
  __atomic_store_n(&modules, module, __ATOMIC_RELEASE); /* Pairs with classes_modules. */
}

void classes_remove_module(struct vptrsan_module *module) {
  for (struct vptrsan_module **link = &modules; *link; link = &(*link)->next)
    if (*link == module) {
      *link = module->next;
      return;
    }
}

const struct vptrsan_module *classes_modules(void) {
  return __atomic_load_n(&modules, __ATOMIC_ACQUIRE);
}

const struct vptrsan_vtable *classes_find_vtable(uintptr_t vptr) {
  for (const struct vptrsan_module *module = classes_modules(); module; module = module->next)
    for (const struct vptrsan_vtable *table = module->vtables.begin;
         (const void *)table < module->vtables.end; table++)
      /* An address point follows the offsets and the type_info, and may be the table's end. */
      if (is_within(vptr - 1, (uintptr_t)offset_target(&table->begin), table->size))
        return table;
  return NULL;
}

const struct vptrsan_class *classes_find(const struct vptrsan_identity *identity) {
  for (const struct vptrsan_module *module = classes_modules(); module; module = module->next)
    for (const char *at = module->classes.begin; at < (const char *)module->classes.end;) {
      const struct vptrsan_class *c = (const struct vptrsan_class *)at;
      const struct vptrsan_identity *own = vptrsan_class_subobjects(c);
      if (c->subobjects && own->id == identity->id && own->shape == identity->shape &&
          own->order == identity->order)
        return c;
      at += max_size(c->record_size, sizeof(uint64_t));
    }
  return NULL;
}

enum fit classes_fit(const struct vptrsan_class *actual, const struct vptrsan_class *expected,
                     int64_t offset, bool exactly, const struct vptrsan_identity **found) {
  if (!actual || !actual->subobjects || !expected)
    return FIT_YES;
  const struct vptrsan_identity *wanted = vptrsan_class_subobjects(expected);
  enum fit fit = FIT_OTHER_CLASS;
  for (size_t i = 0; i < (exactly ? 1 : actual->subobjects); i++) {
    const struct vptrsan_identity *part = &vptrsan_class_subobjects(actual)[i];
    if (part->id != wanted->id)
      continue;
    *found = part;
    if (!vptrsan_layouts_agree(part, wanted))
      return FIT_OTHER_LAYOUT;
    if (part->offset == offset)
      return FIT_YES;
    fit = FIT_OTHER_OFFSET;
  }
  return fit;
}
