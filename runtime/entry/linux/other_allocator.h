/* entry/linux/other_allocator.h: the allocator that this library has displaced: libc's, jemalloc,
 * tcmalloc, mimalloc or tbbmalloc. A program may still get blocks from it, as by mallocx, and may
 * pass a block of either heap to the functions of either. */
#pragma once
#include "os/symbols.h"

extern struct other_allocator {
  void *(*calloc)(size_t count, size_t size);
  void *(*realloc)(void *pointer, size_t size);
  void (*free)(void *pointer);
  size_t (*usable_size)(void *pointer); /* It is null while the allocator is libc's. */
} other_allocator;

/* Makes the module's own functions accept the runtime's blocks. The first module that has a malloc
 * becomes `other_allocator`, so call this at start-up, before that malloc is redirected. */
void other_allocator_adopt(const symbols_module *module);
/* Returns false if `pointer` is certainly not one of the other allocator's blocks. Any thread may
 * call it. */
bool other_allocator_may_own(const void *pointer);
