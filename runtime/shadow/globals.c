/* shadow/globals.c: poisons the redzones of global variables, and finds a variable by address. */
#include "shadow/globals.h"
#include "shadow/shadow.h"

#define FOR_EACH_GLOBAL(global, module)                                                            \
  for (const struct vptrsan_global *global = (module)->globals.begin;                              \
       (const void *)(global) < (module)->globals.end; (global)++)

void globals_poison(const struct vptrsan_module *module) {
  FOR_EACH_GLOBAL(global, module) {
    const uintptr_t begin = (uintptr_t)offset_target(&global->address);
    const size_t used = round_up(global->size, GRANULE);
    shadow_fill(begin + used, global->size_with_redzone - used, VPTRSAN_SHADOW_GLOBAL_REDZONE);
    if (global->size % GRANULE)
      *shadow_of(begin + global->size) = global->size % GRANULE;
  }
}

/* This clears the variable's own bytes too, because a pool may have poisoned them. */
void globals_unpoison(const struct vptrsan_module *module) {
  FOR_EACH_GLOBAL(global, module) {
    shadow_fill((uintptr_t)offset_target(&global->address), global->size_with_redzone, 0);
  }
}

void globals_locate(const struct vptrsan_module *module, uintptr_t address, struct place *place) {
  enum { UNDERFLOW_REACH = 8 };
  FOR_EACH_GLOBAL(global, module) {
    const uintptr_t begin = (uintptr_t)offset_target(&global->address);
    const bool is_underflow = is_within(address, begin - UNDERFLOW_REACH, UNDERFLOW_REACH) &&
                              *shadow_of(address) == VPTRSAN_SHADOW_GLOBAL_REDZONE;
    if (is_underflow ||
        (place->kind == PLACE_UNKNOWN && is_within(address, begin, global->size_with_redzone)))
      *place = (struct place){.kind = PLACE_GLOBAL,
                              .begin = begin,
                              .size = global->size,
                              .name = offset_target(&global->description)};
  }
}
