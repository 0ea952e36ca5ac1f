/* arch/instructions.h: recognises machine code, for the cases where an address alone says too
 * little. These functions know only the usual shapes of code, so their answers are guesses.
 * This layer cannot ask the system what is mapped, so the caller passes in the tests for that. */
#pragma once
#include "base/compiler.h"

typedef bool address_test(uintptr_t address);

/* Returns whether the code at `pc` loads a pointer and soon calls through the table that it points
 * to, as a virtual call does. Use the answer to word a report, and never to decide an error. */
bool instructions_call_through_table(uintptr_t pc, address_test *is_readable)
    CORE_API(instructions_call_through_table);

/* Returns the target of the call that returns to `return_address`, looking through the PLT and the
 * GOT. Returns 0 for a call through a register. */
uintptr_t instructions_callee(uintptr_t return_address, address_test *is_readable,
                              address_test *is_in_module) CORE_API(instructions_callee);
