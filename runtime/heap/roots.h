/* heap/roots.h: the memory that a leak check starts from. That is all that the program could have
 * written a pointer to: its data, stacks and thread-local storage, and whatever it has mapped. */
#pragma once
#include "base/compiler.h"

/* The world is stopped. This thread's stack counts from `stack_pointer`. `visit` gets readable
 * ranges. Returns null, or why the roots cannot be found. */
const char *roots_for_each(void (*visit)(uintptr_t begin, uintptr_t end), uintptr_t stack_pointer);
/* Only while roots_for_each runs, or after it: the parts of a range that hold anything. */
void roots_for_each_resident(uintptr_t begin, uintptr_t end,
                             void (*visit)(uintptr_t begin, uintptr_t end));
void roots_finish(void);
