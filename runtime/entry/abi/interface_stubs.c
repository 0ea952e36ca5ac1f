/* entry/abi/interface_stubs.c: leads the program's weak stubs of the sanitizer interface, such as
 * an empty __lsan_ignore_object, to the runtime's functions. The pass makes each stub ask here. */
#include "os/symbols.h"
#include "vptrsan/abi.h"

struct search {
  const char *name;
  uintptr_t address;
};

/* Of all modules, only the two runtime libraries define one of these. */
static bool search_runtime(const symbols_module *module, void *context) {
  struct search *search = context;
  if (symbols_find(module, "__vptrsan_add_module") ||
      symbols_find(module, "__vptrsan_add_full_mode"))
    search->address = symbols_find(module, search->name);
  return search->address != 0;
}

/* dlsym would find the stub itself, and may allocate. */
void *__vptrsan_find_interface(const char *name, uintptr_t *known) {
  enum { ABSENT = 1 };
  struct search search = {name, __atomic_load_n(known, __ATOMIC_RELAXED)};
  if (!search.address) {
    symbols_any_module(search_runtime, &search);
    __atomic_store_n(known, search.address ? search.address : ABSENT, __ATOMIC_RELAXED);
  }
  return search.address == ABSENT ? NULL : (void *)search.address;
}
