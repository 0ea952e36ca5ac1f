/* package/afl.c: forwards ASan's poisoning calls to the heap library. -fvptrsan-afl links this file
 * into each executable, because AFL++'s runtime and driver have empty weak definitions that would
 * hide the library's. */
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
