/* entry/linux/intercept.c: finds the real functions behind the interceptors. */
#include "entry/linux/intercept.h"
#include "base/bytes.h"
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

extern struct real_function __start_vptrsan_real[], __stop_vptrsan_real[];

KEEPS_REGISTERS void *intercept_resolve(struct real_function *real) {
  void *address = dlsym(RTLD_NEXT, real->name);
  /* If libc comes before this library, then it has the first definition rather than the next. */
  if (!address)
    address = dlsym(RTLD_DEFAULT, real->name);
  real->address = address;
  return address;
}

/* A lookup that fails allocates its error message, which would show in the heap's statistics. */
static bool needs_glibc_2_38(struct slice name) {
  return slice_contains(name, "__isoc23_") || slice_contains(name, "lcpy") ||
         slice_contains(name, "lcat");
}

void intercept_resolve_all(void) {
  const bool is_old = strverscmp(gnu_get_libc_version(), "2.38") < 0;
  for (struct real_function *real = __start_vptrsan_real; real < __stop_vptrsan_real; real++)
    if (!real->address && !(is_old && needs_glibc_2_38(slice_of(real->name))))
      intercept_resolve(real);
  dlerror();
}
