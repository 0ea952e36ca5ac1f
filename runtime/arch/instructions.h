/* arch/instructions.h: recognises machine code, where a fault's address alone says too little. */
#pragma once
#include "base/compiler.h"

/* Whether the code at `pc` loads a pointer and soon calls through the table that it points to, as a
 * virtual call does. It knows only the usual shape, so it serves for wording and not for verdicts.
 */
bool instructions_call_through_table(uintptr_t pc) CORE_API(instructions_call_through_table);

/* Where the call that returns to `return_address` went, looking through the PLT and the GOT.
 * Returns 0 for a call through a register. */
uintptr_t instructions_callee(uintptr_t return_address) CORE_API(instructions_callee);
