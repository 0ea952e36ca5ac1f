/* entry/linux/heap_library.h: the heap library's start. */
#pragma once
#include "base/compiler.h"

extern bool heap_library_has_started;
void heap_library_start(void);

/* The loader and preinit functions allocate before any constructor has run. */
static inline void heap_library_ensure_started(void) {
  if (unlikely(!heap_library_has_started))
    heap_library_start();
}

/* Whether the process's `name`, a function that this library defines, is this library's. */
bool heap_library_provides(const char *name);
/* Names, for a message, the module whose definition of `name` the process uses. */
const char *heap_library_definer_of(const char *name);
/* Whether malloc is ours. It is not if the program has its own, or if we came by dlopen. */
extern bool heap_library_owns_malloc;
