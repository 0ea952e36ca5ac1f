/* entry/linux/intercept.c: finds the real functions behind the interceptors. */
#include "entry/linux/intercept.h"
#include "base/bytes.h"
#include "os/c_library.h"
#include "os/linux/elf_symbols.h"
#include <dlfcn.h>

extern struct real_function __start_vptrsan_real[], __stop_vptrsan_real[];

/* Before glibc 2.36, dlsym(RTLD_NEXT) gives a function's oldest version, and programs call its
 * newest. */
static void *find_next(const char *name) {
  void *address = dlsym(RTLD_NEXT, name);
  symbols_module module;
  const char *version =
      address && !c_library_is_at_least("2.36") && symbols_find_module((uintptr_t)address, &module)
          ? symbols_default_version(&module, name)
          : NULL;
  return version ? dlvsym(RTLD_NEXT, name, version) : address;
}

KEEPS_REGISTERS void *intercept_resolve(struct real_function *real) {
  void *address = find_next(real->name);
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
  const bool is_old = !c_library_is_at_least("2.38");
  for (struct real_function *real = __start_vptrsan_real; real < __stop_vptrsan_real; real++)
    if (!real->address && !(is_old && needs_glibc_2_38(slice_of(real->name))))
      intercept_resolve(real);
  dlerror();
}
