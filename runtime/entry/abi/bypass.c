/* entry/abi/bypass.c: serves a class's own operator new and delete from the heap, under
 * -fvptrsan-bypass-pools. */
#include "entry/linux/heap_calls.h"
#include "heap/heap.h"
#include "os/pages.h"
#include "vptrsan/abi.h"

/* The block is never a leak, because many pools are emptied wholesale. It is zeroed, because some
 * pools clear their slots and constructors rely on that. */
void *__vptrsan_bypass_new(size_t size, size_t alignment) {
  if (!alignment)
    alignment = min_size(size & -size, PAGE_BYTES);
  return heap_calls_allocate(size, alignment, FAMILY_POOL | STATE_IGNORED, ALLOCATE_ZEROED,
                             THIS_FRAME());
}

/* Returns 0 if the block is the pool's own, and the class's operator must then free it. */
int __vptrsan_bypass_delete(void *block) {
  if (!check_is_bypassed_block(block))
    return 0;
  check_free(block, FAMILY_POOL, SIZE_MAX, THIS_FRAME());
  return 1;
}
