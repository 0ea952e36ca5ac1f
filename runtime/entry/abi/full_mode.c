/* entry/abi/full_mode.c: what a module in full mode calls when it is loaded and unloaded, to poison
 * and unpoison the redzones of its globals. */
#include "entry/linux/core_library.h"
#include "os/modules.h"
#include "shadow/globals.h"
#include "vptrsan/abi.h"

void __vptrsan_add_full_mode(struct vptrsan_module *module) {
  core_note_code(CODE_FULL_MODE);
  if (module->abi_version == VPTRSAN_ABI_VERSION)
    globals_poison(module);
}

void __vptrsan_remove_full_mode(struct vptrsan_module *module) {
  struct module file;
  if (modules_find((uintptr_t)module, &file) &&
      file.path[0]) /* The executable is never unloaded. */
    globals_unpoison(module);
}
