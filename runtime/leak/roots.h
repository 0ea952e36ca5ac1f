/* leak/roots.h: finds the roots, which are the memory that a leak check starts from. They are all
 * the places outside the heap where the program could have stored a pointer: its data, stacks and
 * thread-local storage, and whatever it has mapped. Call these with all other threads stopped,
 * between resident_start and resident_finish. */
#pragma once
#include "os/resident.h"

/* Visits the memory that is writable, or anonymous and readable. The calling thread's stack is
 * visited from `stack_pointer` up, if everything below is known to be dead. Returns null, or why
 * the roots cannot be found. */
const char *roots_for_each(range_visitor *visit, uintptr_t stack_pointer);
/* Visits the remaining roots, which take longer to find: shared pages, and pages that the program
 * wrote to and then protected. */
void roots_for_each_sealed_or_shared(range_visitor *visit);
