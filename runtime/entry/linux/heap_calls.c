/* entry/linux/heap_calls.c: starts the heap on demand, and leads to its slow paths. */
#include "entry/linux/heap_calls.h"
#include "entry/linux/heap_library.h"
#include "entry/linux/other_allocator.h"
#include "heap/heap.h"

void *heap_calls_allocate(size_t size, size_t alignment, block_state state, unsigned flags,
                          const struct frame_record *frame) {
  heap_library_ensure_started();
  TAIL_CALL check_allocate(size, alignment, state, flags, frame);
}

void heap_calls_free(void *pointer, block_state state, size_t size,
                     const struct frame_record *frame) {
  if (!pointer)
    return;
  if (!heap_owns((uintptr_t)pointer) && other_allocator_may_own(pointer))
    return other_allocator.free(pointer);
  heap_library_ensure_started();
  check_free(pointer, state, size, frame);
}
