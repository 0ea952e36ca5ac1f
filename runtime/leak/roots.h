/* leak/roots.h: the memory that a leak check starts from. That is all that the program could have
 * written a pointer to: its data, stacks and thread-local storage, and whatever it has mapped.
 * Call these with the world stopped, between resident_start and resident_finish. */
#pragma once
#include "os/resident.h"

/* Visits the memory that is still writable, or anonymous and readable. This thread's stack counts
 * from `stack_pointer`, if all below it is dead. Returns null, or why the roots cannot be found. */
const char *roots_for_each(range_visitor *visit, uintptr_t stack_pointer);
/* Visits the rest, which takes longer to find: shared pages, and pages that the program wrote to
 * and then protected. */
void roots_for_each_sealed_or_shared(range_visitor *visit);
