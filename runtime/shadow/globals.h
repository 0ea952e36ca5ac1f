/* shadow/globals.h: poisons the redzones of global variables, and finds a variable by address.
 * The shadow must be mapped, and the caller must keep the module from being unloaded meanwhile. */
#pragma once
#include "shadow/place.h"
#include "vptrsan/abi.h"

void globals_poison(const struct vptrsan_module *module);
void globals_unpoison(const struct vptrsan_module *module);
/* Fills in `*place` if it is still unknown and one of the module's variables, with its redzone,
 * covers `address`. A variable that starts just after a poisoned `address` replaces any earlier
 * answer. */
void globals_locate(const struct vptrsan_module *module, uintptr_t address, struct place *place);

/* Returns the target of an offset in one of a module's tables. */
static inline const void *offset_target(const vptrsan_offset *offset) {
  return (const char *)offset + *offset;
}
