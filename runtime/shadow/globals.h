/* shadow/globals.h: poisons the redzones of global variables, and finds a variable by address.
 * The shadow must be mapped, and the caller must keep the module from being unloaded meanwhile. */
#pragma once
#include "shadow/place.h"
#include "vptrsan/abi.h"

#define FOR_EACH_GLOBAL(global, module)                                                            \
  for (const struct vptrsan_global *global = (module)->globals.begin;                              \
       (const void *)(global) < (module)->globals.end; (global)++)

/* For a thread-local variable, these three concern the calling thread's copy. */
uintptr_t globals_address(const struct vptrsan_global *global);
void globals_poison(const struct vptrsan_global *global);
void globals_unpoison(const struct vptrsan_global *global);
/* Fills in `*place` if it is still unknown and one of the module's variables, with its redzone,
 * covers `address`. A variable that starts just after a poisoned `address` replaces any earlier
 * answer. */
void globals_locate(const struct vptrsan_module *module, uintptr_t address, struct place *place);

/* Returns the target of an offset in one of a module's tables. */
static inline const void *offset_target(const vptrsan_offset *offset) {
  return (const char *)offset + *offset;
}
