/* entry/linux/heap_calls.h: the way from an entry point to the heap's slow paths. These are
 * check_allocate and check_free, for callers that may run before the library's constructor. */
#pragma once
#include "check/allocation.h"

void *heap_calls_allocate(size_t size, size_t alignment, block_state state, unsigned flags,
                          const struct frame_record *frame);
/* This also accepts null, and passes a block of the displaced allocator back to that allocator. */
void heap_calls_free(void *pointer, block_state state, size_t size,
                     const struct frame_record *frame);
