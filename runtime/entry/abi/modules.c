/* entry/abi/modules.c: what an instrumented executable or library calls when it is loaded and
 * unloaded. */
#include "os/modules.h"
#include "entry/linux/core_library.h"
#include "objects/disputes.h"
#include "objects/registry.h"
#include "objects/struct_users.h"
#include "os/output.h"
#include "os/process.h"
#include "os/symbols.h"
#include "report/fault.h"
#include "shadow/instrumented.h"
#include "trace/plugins.h"
#include <dlfcn.h>

static bool has_hash(const char *name, const void *hash) {
  return vptrsan_taker_hash(name, slice_of(name).size) == *(const vptrsan_taker *)hash;
}

static const char *find_binding(const struct vptrsan_module *user,
                                const struct vptrsan_module *provider, vptrsan_taker hash) {
  symbols_module from, to;
  if (!symbols_find_module((uintptr_t)user, &from) ||
      !symbols_find_module((uintptr_t)provider, &to))
    return NULL;
  const char *name = symbols_find_reference(&from, has_hash, &hash);
  const uintptr_t export = name ? symbols_find(&to, name) : 0;
  return export && export == (uintptr_t)user->call_from_module(dlsym, name) ? name : NULL;
}

static void report_struct(const struct struct_conflict *found, const void *frame) {
  struct conflict conflict = {.layouts = {found->layouts[0], found->layouts[1]},
                              .function = found->function};
  for (size_t i = 0; i < 2; i++) {
    struct module file = {.path = ""};
    modules_find((uintptr_t)found->modules[i], &file);
    conflict.modules[i] = file.path;
  }
  report_fault(&(struct fault){.kind = KIND_LAYOUT_MISMATCH,
                               .address = (uintptr_t)found->layouts[0],
                               .frame = frame,
                               .conflict = &conflict});
}

void __vptrsan_add_module(struct vptrsan_module *module) {
  struct module file = {.path = ""};
  modules_find((uintptr_t)module, &file);
  if (module->abi_version != VPTRSAN_ABI_VERSION) {
    output_die("%s has code built by another release of vptrsan (ABI version %lu; this runtime has "
               "%d). Rebuild all its object files.",
               file.path[0] ? file.path : process_executable(), module->abi_version,
               VPTRSAN_ABI_VERSION);
  }
  core_note_code(CODE_INSTRUMENTED);
  instrumented_add(module);
  /* The libraries that are loaded at start-up come before the executable, and are seldom replaced.
   */
  static bool has_executable;
  if (has_executable || core_has_opened_library)
    plugins_add(&file, true);
  has_executable |= !file.path[0];
  bool is_outermost;
  instrumented_lock(&is_outermost);
  const bool has_new_dispute = disputes_add_module(module);
  instrumented_unlock(is_outermost);
  /* A dispute concerns the vtables of every module. */
  vtables_meet_module(has_new_dispute ? 0 : file.begin, has_new_dispute ? UINTPTR_MAX : file.end);
  for (const vptrsan_offset *entry = module->static_objects.begin;
       (const void *)entry < module->static_objects.end; entry++) {
    const uintptr_t object = (uintptr_t)offset_target(entry);
    if (vtables_is_valid_vptr(word_at(object)))
      registry_adopt(object, word_at(object));
  }
  struct_users_add(module, find_binding, report_struct, THIS_FRAME());
}

/* This also runs at exit, when the module stays mapped. That does no harm: a vtable record that is
 * marked stale becomes valid again at its next use. */
void __vptrsan_remove_module(struct vptrsan_module *module) {
  struct module file;
  if (!modules_find((uintptr_t)module, &file) || !file.path[0])
    return;
  plugins_add(&file, false);
  instrumented_remove(module);
  struct_users_remove(module);
  vtables_forget_module(file.begin, file.end);
}

void __vptrsan_add_unoptimized(struct vptrsan_module *module) {
  (void)module;
  core_note_code(CODE_UNOPTIMIZED);
}
