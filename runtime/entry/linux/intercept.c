/* entry/linux/intercept.c: finds the real functions behind the interceptors. */
#include "entry/linux/intercept.h"
#include <dlfcn.h>

extern struct real_function __start_vptrsan_real[], __stop_vptrsan_real[];

KEEPS_REGISTERS void *intercept_resolve(struct real_function *real) {
  void *address = dlsym(RTLD_NEXT, real->name);
  /* If libc comes before this library, then it has the first definition rather than the next. */
  if (!address)
    address = dlsym(RTLD_DEFAULT, real->name);
  real->address = address;
  return address;
}

void intercept_resolve_all(void) {
  for (struct real_function *real = __start_vptrsan_real; real < __stop_vptrsan_real; real++)
    if (!real->address)
      intercept_resolve(real);
  dlerror();
}
