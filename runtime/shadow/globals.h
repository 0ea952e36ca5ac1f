/* shadow/globals.h: the redzones of global variables. */
#pragma once
#include "shadow/place.h"
#include "vptrsan/abi.h"

void globals_poison(const struct vptrsan_module *module);
void globals_unpoison(const struct vptrsan_module *module);
/* Improves on `*place` if the module has a variable that is nearer to `address`. */
void globals_locate(const struct vptrsan_module *module, uintptr_t address, struct place *place);

/* The target of an offset in one of a module's tables. */
static inline const void *offset_target(const vptrsan_offset *offset) {
  return (const char *)offset + *offset;
}
