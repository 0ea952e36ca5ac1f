/* check/initializers.h: follows the dynamic initializers of global variables, which the loader runs
 * one at a time. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* Poisons a variable of a module that has just been loaded, if no code may use it yet. */
void initializers_await(const struct vptrsan_global *global);
/* Returns whether the poison at `address` still holds, and lifts it if another file's copy of the
 * initializer has begun. Any thread may call this. */
bool initializers_confirm(uintptr_t address);
/* These do the work of the two entry points in abi.h. */
void initializers_begin(uintptr_t variable, size_t size, const void *file);
void initializers_end(void);
/* Forgets the variables of a library that is being unloaded. */
void initializers_forget(uintptr_t begin, uintptr_t end);
