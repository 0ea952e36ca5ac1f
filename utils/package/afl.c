/* package/afl.c: goes into each executable that -fvptrsan-afl links. AFL++'s runtime and driver
 * have empty weak definitions of these, which would hide the heap library's. */
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>

#define FORWARD(name, ...)                                                                         \
  static __typeof__(name) *next;                                                                   \
  if (!next)                                                                                       \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                            \
  return next(__VA_ARGS__)

void __asan_poison_memory_region(void const volatile *addr, size_t size) {
  FORWARD(__asan_poison_memory_region, addr, size);
}

void __asan_unpoison_memory_region(void const volatile *addr, size_t size) {
  FORWARD(__asan_unpoison_memory_region, addr, size);
}

void *__asan_region_is_poisoned(void *beg, size_t size) {
  FORWARD(__asan_region_is_poisoned, beg, size);
}
