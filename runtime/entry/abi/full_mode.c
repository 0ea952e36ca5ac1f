/* entry/abi/full_mode.c: what a module in full mode calls for its globals, when it is loaded,
 * initialized and unloaded. */
#include "check/initializers.h"
#include "check/variables.h"
#include "entry/linux/core_library.h"
#include "os/modules.h"

void __vptrsan_add_full_mode(struct vptrsan_module *module) {
  core_note_code(CODE_FULL_MODE);
  if (module->abi_version == VPTRSAN_ABI_VERSION)
    variables_add_module(module, THIS_FRAME());
}

void __vptrsan_remove_full_mode(struct vptrsan_module *module) {
  struct module file;
  if (!modules_find((uintptr_t)module, &file) || !file.path[0]) /* The executable stays. */
    return;
  variables_remove_module(module);
  initializers_forget(file.begin, file.end);
}

void __vptrsan_begin_initializer(void *variable, size_t size, const void *file) {
  initializers_begin((uintptr_t)variable, size, file);
}

void __vptrsan_end_initializer(void) { initializers_end(); }
