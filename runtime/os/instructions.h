/* os/instructions.h: recognises machine code, where a fault's address alone says too little. */
#pragma once
#include "base/compiler.h"

/* Whether the code at `pc` loads a pointer and soon calls through the table that it points to, as a
 * virtual call does. It knows only the usual shape, so it serves for wording and not for verdicts.
 */
bool instructions_call_through_table(uintptr_t pc) CORE_API(instructions_call_through_table);

/* The function that was called from `return_address` by way of the PLT or the GOT; else 0. */
uintptr_t instructions_imported_callee(uintptr_t return_address);
