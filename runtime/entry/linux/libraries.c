/* entry/linux/libraries.c: intercepts dlopen and dlclose. */
#include "entry/linux/core_library.h"
#include "entry/linux/deep_binding.h"
#include "entry/linux/intercept.h"
#include "objects/vtables.h"
#include "os/symbols.h"
#include "trace/plugins.h"
#include <dlfcn.h>

/* This must end in a tail call, because dlopen searches the run path of the module that holds its
 * return address. */
INTERCEPT(void *, dlopen, (const char *path, int flags)) {
  core_has_opened_library = true;
  if (flags & RTLD_DEEPBIND)
    deep_binding_prepare();
  TAIL_CALL REAL(dlopen)(path, flags);
}

static bool remember(const symbols_module *loaded, void *unused) {
  (void)unused;
  struct module module;
  if (modules_find((uintptr_t)loaded->segments, &module))
    plugins_add(&module, false);
  return false;
}

/* The call may also unload the libraries that this one needs, so all are remembered first. */
INTERCEPT(int, dlclose, (void *library)) {
  symbols_any_module(remember, NULL);
  const int result = REAL(dlclose)(library);
  const trace_id trace = depot_capture(THIS_FRAME(), EVENT_OTHER, 0);
  plugins_sweep(trace);
  vtables_sweep(trace);
  return result;
}
