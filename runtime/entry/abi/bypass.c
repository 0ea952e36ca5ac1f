/* entry/abi/bypass.c: the object events that need the heap library: pools that are bypassed, and
 * the C++ library's handler of pure virtual calls. */
#include "check/access.h"
#include "entry/linux/entries.h"
#include "entry/linux/intercept.h"
#include "heap/heap.h"
#include "report/leaks.h"

/* Many pools are emptied wholesale, so their objects are never leaks. Some clear their slots, and
 * constructors count on it. */
void *__vptrsan_bypass_new(size_t size, size_t alignment) {
  if (!alignment)
    alignment = min_size(size & -size, PAGE_BYTES);
  return check_allocate(size, alignment, FAMILY_POOL | STATE_IGNORED, ALLOCATE_ZEROED,
                        THIS_FRAME());
}

int __vptrsan_bypass_delete(void *block) {
  struct block found;
  /* A pool's own slots may lie in a heap block too, even at its start. */
  if (!heap_find((uintptr_t)block, &found) || found.begin != (uintptr_t)block ||
      (*found.state && (*found.state & STATE_FAMILY) != FAMILY_POOL))
    return 0;
  check_free(block, FAMILY_POOL, SIZE_MAX, THIS_FRAME());
  return 1;
}

/* `this` comes first, or after the address of a result. */
REPLACE(void, __cxa_pure_virtual, (uintptr_t first, uintptr_t second)) {
  const uintptr_t object = first < ADDRESS_LIMIT && record_is_live(registry_get(first))     ? first
                           : second < ADDRESS_LIMIT && record_is_live(registry_get(second)) ? second
                                                                                            : first;
  TEXT_ON_STACK(sentence, 512);
  text_add(&sentence, "Call to a pure virtual function, on an object that is being constructed or "
                      "destroyed, or has been. Its class is now ");
  const size_t before = sentence.size;
  if (pages_are_readable(object))
    report_add_class_name(&sentence, object);
  text_add(&sentence, sentence.size > before ? "." : "abstract.");
  access_report(&(struct fault){.kind = KIND_PURE_VIRTUAL_CALL,
                                .sentence = sentence.data,
                                .address = object,
                                .frame = THIS_FRAME(),
                                .is_fatal = true});
  __builtin_trap();
}
