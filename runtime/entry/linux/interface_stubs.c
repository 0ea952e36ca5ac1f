/* entry/linux/interface_stubs.c: finds the runtime's version of a function that the program has
 * stubbed out. A program may define a weak, empty __lsan_ignore_object, say, for builds without a
 * sanitizer. The pass makes each such stub ask here, and call the function that it gets. */
#include "os/symbols.h"
#include "vptrsan/abi.h"

struct search {
  const char *name;
  uintptr_t address;
};

/* Looks for the name in one module, if that is one of the two runtime libraries. No other module
 * defines either of the functions that are tested. */
static bool search_runtime(const symbols_module *module, void *context) {
  struct search *search = context;
  if (symbols_find(module, "__vptrsan_add_module") ||
      symbols_find(module, "__vptrsan_add_full_mode"))
    search->address = symbols_find(module, search->name);
  return search->address != 0;
}

/* `known` caches the answer for the stub. dlsym cannot be used, because it would find the stub
 * itself and may allocate. */
void *__vptrsan_find_interface(const char *name, uintptr_t *known) {
  enum { ABSENT = 1 };
  struct search search = {name, __atomic_load_n(known, __ATOMIC_RELAXED)};
  if (!search.address) {
    symbols_any_module(search_runtime, &search);
    __atomic_store_n(known, search.address ? search.address : ABSENT, __ATOMIC_RELAXED);
  }
  return search.address == ABSENT ? NULL : (void *)search.address;
}
