/* arch/fault_context.h: reads the registers of the code that a fault interrupted. `context` is the
 * third argument of a signal handler. These keep no state. */
#pragma once
#include "base/compiler.h"

struct fault_context {
  uintptr_t pc, stack_pointer;
  bool is_page_fault; /* For any other fault, the processor does not give the address. */
  bool is_write;
};
struct fault_context fault_context_read(const void *context);

/* Makes the code resume at `pc`. */
void fault_context_jump(void *context, uintptr_t pc);

/* Changes the context as if the last call had not been made, so that an unwinder starts in the
 * caller. It is for a call that faulted at its target. The stack must be readable. Returns the new
 * pc. */
uintptr_t fault_context_undo_call(void *context);
