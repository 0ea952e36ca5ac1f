/* shadow/globals.c: poisons the redzones of global variables, and finds a variable by address. */
#include "shadow/globals.h"
#include "shadow/shadow.h"

enum { UNDERFLOW_REACH = 8 };

uintptr_t globals_address(const struct vptrsan_global *global) {
  const uintptr_t target = (uintptr_t)offset_target(&global->address);
  return global->flags & VPTRSAN_GLOBAL_IS_THREAD_LOCAL ? ((uintptr_t (*)(void))target)() : target;
}

/* A weak variable keeps its own alignment, so neither end of its redzone need start a granule. */
void globals_poison(const struct vptrsan_global *global) {
  const uintptr_t end = globals_address(global) + global->size, first = round_up(end, GRANULE);
  shadow_fill(first, round_down(end + global->redzone, GRANULE) - first,
              global->flags & VPTRSAN_GLOBAL_IS_THREAD_LOCAL ? VPTRSAN_SHADOW_THREAD_LOCAL_REDZONE
                                                             : VPTRSAN_SHADOW_GLOBAL_REDZONE);
  if (end % GRANULE)
    *shadow_of(end) = end % GRANULE;
}

/* This clears the variable's own bytes too, because a pool may have poisoned them. */
void globals_unpoison(const struct vptrsan_global *global) {
  const uintptr_t begin = globals_address(global), first = round_down(begin, GRANULE);
  shadow_fill(first, round_down(begin + global->size + global->redzone, GRANULE) - first, 0);
}

void globals_locate(const struct vptrsan_module *module, uintptr_t address, struct place *place) {
  const struct vptrsan_global *redzone = NULL;
  FOR_EACH_GLOBAL(global, module) {
    const uintptr_t begin = globals_address(global);
    const bool is_covered = is_within(address, begin, global->size + global->redzone);
    if (!global->size) {
      redzone = is_covered ? global : redzone;
      continue;
    }
    /* A redzone without a variable shares the description of the one that it is for. */
    const bool is_underflow =
        (redzone && offset_target(&redzone->description) == offset_target(&global->description) &&
         place->kind == PLACE_UNKNOWN) ||
        (is_within(address, begin - UNDERFLOW_REACH, UNDERFLOW_REACH) &&
         *shadow_of(address) == VPTRSAN_SHADOW_GLOBAL_REDZONE);
    if (is_underflow || (place->kind == PLACE_UNKNOWN && is_covered))
      *place = (struct place){.kind = PLACE_GLOBAL,
                              .begin = begin,
                              .size = global->size,
                              .name = offset_target(&global->description)};
  }
}
