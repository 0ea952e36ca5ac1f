/* entry/linux/heap_library.h: starts the heap on demand. The loader and preinit functions allocate
 * before any constructor has run. The process has only one thread then, so there is no lock. */
#pragma once
#include "base/compiler.h"

extern bool heap_library_has_started;
void heap_library_start(void);

static inline void heap_library_ensure_started(void) {
  if (unlikely(!heap_library_has_started))
    heap_library_start();
}
