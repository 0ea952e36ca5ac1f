/* check/initializers.c: follows the dynamic initializers of global variables. With
 * strict_init_order, it poisons the other files' variables again while each one runs. */
#include "check/initializers.h"
#include "base/options.h"
#include "os/modules.h"
#include "os/pages.h"
#include "shadow/shadow.h"

enum { MAX_VARIABLES = 1 << 24 };

static struct variable {
  uintptr_t begin;
  size_t size;
  const void *file;
} *initialized;
static size_t count;

static void lift(uintptr_t variable, size_t size) {
  if (shadow_code(*shadow_of(variable)) == VPTRSAN_SHADOW_UNCONSTRUCTED)
    shadow_allow(variable, size);
}

/* The loader orders the initializers of different modules, so only those of one are in doubt. */
void initializers_begin(uintptr_t variable, size_t size, const void *file) {
  const bool was_poisoned = shadow_code(*shadow_of(variable)) == VPTRSAN_SHADOW_UNCONSTRUCTED;
  struct module own;
  lift(variable, size);
  if (!options.strict_init_order || !modules_find(variable, &own))
    return;
  pages_reserve_once((void **)&initialized, MAX_VARIABLES * sizeof *initialized, "initializers");
  for (const struct variable *other = initialized; other < initialized + count; other++)
    if (other->file != file && is_within(other->begin, own.begin, own.end - own.begin))
      shadow_fill(other->begin, other->size, VPTRSAN_SHADOW_UNCONSTRUCTED);
  if (was_poisoned && count < MAX_VARIABLES)
    initialized[count++] = (struct variable){variable, size, file};
}

void initializers_end(void) {
  for (size_t i = 0; i < count; i++)
    lift(initialized[i].begin, initialized[i].size);
}

void initializers_forget(uintptr_t begin, uintptr_t end) {
  for (size_t i = count; i--;)
    if (is_within(initialized[i].begin, begin, end - begin))
      initialized[i] = initialized[--count];
}
