/* entry/linux/libraries.c: intercepts dlopen and dlclose. */
#include "entry/linux/deep_binding.h"
#include "entry/linux/intercept.h"
#include "objects/vtables.h"
#include "trace/depot.h"
#include <dlfcn.h>

/* This must end in a tail call, because dlopen searches the run path of the module that holds its
 * return address. */
INTERCEPT(void *, dlopen, (const char *path, int flags)) {
  if (flags & RTLD_DEEPBIND)
    deep_binding_prepare();
  TAIL_CALL REAL(dlopen)(path, flags);
}

INTERCEPT(int, dlclose, (void *library)) {
  const int result = REAL(dlclose)(library);
  vtables_sweep(depot_capture(THIS_FRAME(), EVENT_OTHER, 0));
  return result;
}
