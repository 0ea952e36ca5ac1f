/* check/initializers.h: follows the dynamic initializers of global variables, which the loader runs
 * one at a time. */
#pragma once
#include "base/compiler.h"

/* These do the work of the two entry points in abi.h. */
void initializers_begin(uintptr_t variable, size_t size, const void *file);
void initializers_end(void);
/* Forgets the variables of a library that is being unloaded. */
void initializers_forget(uintptr_t begin, uintptr_t end);
