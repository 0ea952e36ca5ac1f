/* entry/linux/heap_owner.c: warns at start-up that the heap is unchecked, if it belongs to
 * ThreadSanitizer or MemorySanitizer. Those do not look for overflows, and the heap library is not
 * linked beside them. */
#include "entry/linux/core_library.h"
#include "os/output.h"

EXPORT __attribute__((weak)) void __tsan_init(void);
EXPORT __attribute__((weak)) void __msan_init(void);

__attribute__((constructor)) static void tell_of_heap_owner(void) {
  static bool has_told;
  if (!__tsan_init && !__msan_init)
    return;
  core_start();
  output_unchecked(&has_told,
                   "only objects are checked, and not overflows or leaks, because another "
                   "sanitizer has the heap. To check those, build without -fsanitize=%s.",
                   __tsan_init ? "thread" : "memory");
}
