/* entry/linux/cxx_library.c: finds the C++ library's new-handler and its std::bad_alloc. */
#include "entry/linux/cxx_library.h"
#include <dlfcn.h>

/* These weak references make the linker export the definitions of a static C++ library. A weak
 * reference pulls nothing out of an archive, so the link flags ask for the second function by name.
 */
EXPORT __attribute__((weak)) new_handler *get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
EXPORT __attribute__((weak)) void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

/* Returns `linked` if it is not null, and otherwise looks `name` up from the caller's module. The
 * C++ library may have been loaded later than the runtime, in a scope that the runtime cannot see.
 */
static void *from_cxx_library(void *linked, const char *name, const struct frame_record *frame) {
  Dl_info caller;
  if (linked || !dladdr((void *)frame->return_address, &caller))
    return linked;
  void *library = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return library ? dlsym(library, name) : NULL;
}

new_handler *cxx_library_new_handler(const struct frame_record *frame) {
  new_handler *(*get)(void) = (new_handler * (*)(void))
      from_cxx_library((void *)get_new_handler, "_ZSt15get_new_handlerv", frame);
  return get ? get() : NULL;
}

void cxx_library_throw_bad_alloc(const struct frame_record *frame) {
  new_handler *thrower =
      (new_handler *)from_cxx_library((void *)throw_bad_alloc, "_ZSt17__throw_bad_allocv", frame);
  /* If a static C++ library hides or lacks the function, the shared library's is used. The program
   * can still catch what that throws. */
  void *shared = thrower ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
  if (shared)
    thrower = (new_handler *)dlsym(shared, "_ZSt17__throw_bad_allocv");
  if (thrower)
    thrower();
}
