/* entry/linux/ownership.h: tells whether the process uses this library's definition of a function,
 * or another module's. These call the loader, so they are not for signal handlers. */
#pragma once
#include "base/compiler.h"

/* Whether the process uses this library's malloc and free. It does not if the program has its own,
 * or if this library was loaded late. It is false until ownership_start has run. */
extern bool ownership_has_malloc;
/* Sets that flag, and warns if the heap is not checked. The library's constructor calls it once. */
void ownership_start(void);

/* Returns whether this library comes after libc in the loader's search, as it does after dlopen. */
bool ownership_was_loaded_late(void);
/* Returns whether the process uses this library's definition of `name`, which must exist. */
bool ownership_is_ours(const char *name);
/* Returns the name of the module whose definition of `name` the process uses, for a message. */
const char *ownership_definer_of(const char *name);
