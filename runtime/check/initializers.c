/* check/initializers.c: follows the dynamic initializers of global variables. With
 * strict_init_order, it poisons the other files' variables again while each one runs. */
#include "check/initializers.h"
#include "base/options.h"
#include "os/modules.h"
#include "os/pages.h"
#include "shadow/globals.h"
#include "shadow/instrumented.h"
#include "shadow/shadow.h"

enum { MAX_VARIABLES = 1 << 24 };

static struct variable {
  uintptr_t begin;
  size_t size;
  const void *file;
} *initialized;
static size_t count;

/* An inline variable may start within a granule, which then stays addressable. */
static struct variable poisonable_part(uintptr_t begin, size_t size) {
  const uintptr_t first = min_size(round_up(begin, GRANULE), begin + size);
  return (struct variable){first, begin + size - first, NULL};
}

static void poison(struct variable part) {
  shadow_fill(part.begin, part.size, VPTRSAN_SHADOW_UNCONSTRUCTED);
}

/* Returns whether it was poisoned. */
static bool lift(struct variable part) {
  const bool is_poisoned =
      part.size && shadow_code(*shadow_of(part.begin)) == VPTRSAN_SHADOW_UNCONSTRUCTED;
  if (is_poisoned)
    shadow_allow(part.begin, part.size);
  return is_poisoned;
}

/* A compiler sets the guard's first byte before it runs the initializer, or else calls
 * __cxa_guard_acquire, which sets another. */
static bool guard_is_set(const struct vptrsan_global *global) {
  return global->guard && word_at(word_at((uintptr_t)offset_target(&global->guard)));
}

void initializers_await(const struct vptrsan_global *global) {
  const option_handling setting =
      options.strict_init_order ? 1 : options.check_initialization_order;
  const unsigned wanted = setting == OPTION_AUTO ? VPTRSAN_GLOBAL_NEEDS_INITIALIZER
                          : setting              ? VPTRSAN_GLOBAL_IS_DYNAMIC
                                                 : 0;
  if (global->flags & wanted && !guard_is_set(global))
    poison(poisonable_part(globals_address(global), global->size));
}

bool initializers_confirm(uintptr_t address) {
  bool is_outermost, has_begun = false;
  for (const struct vptrsan_module *module = instrumented_lock(&is_outermost); module;
       module = module->next)
    FOR_EACH_GLOBAL(global, module) {
      if (guard_is_set(global) && is_within(address, globals_address(global), global->size)) {
        const struct variable part = poisonable_part(globals_address(global), global->size);
        shadow_allow(part.begin, part.size);
        has_begun = true;
      }
    }
  instrumented_unlock(is_outermost);
  return !has_begun;
}

/* The loader orders the initializers of different modules, so only those of one are in doubt. */
void initializers_begin(uintptr_t variable, size_t size, const void *file) {
  const struct variable part = poisonable_part(variable, size);
  const bool was_poisoned = lift(part);
  struct module own;
  if (!options.strict_init_order || !modules_find(variable, &own))
    return;
  pages_reserve_once((void **)&initialized, MAX_VARIABLES * sizeof *initialized, "initializers");
  for (const struct variable *other = initialized; other < initialized + count; other++)
    if (other->file != file && is_within(other->begin, own.begin, own.end - own.begin))
      poison(*other);
  if (was_poisoned && count < MAX_VARIABLES)
    initialized[count++] = (struct variable){part.begin, part.size, file};
}

void initializers_end(void) {
  for (size_t i = 0; i < count; i++)
    lift(initialized[i]);
}

void initializers_forget(uintptr_t begin, uintptr_t end) {
  for (size_t i = count; i--;)
    if (is_within(initialized[i].begin, begin, end - begin))
      initialized[i] = initialized[--count];
}
