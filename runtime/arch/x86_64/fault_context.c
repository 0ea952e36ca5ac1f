/* arch/x86_64/fault_context.c: reads the registers of the code that a fault interrupted. */
#include "arch/fault_context.h"
#include "base/bits.h"
#include "base/bytes.h"
#include <ucontext.h>

/* The processor's trap number for a page fault, and the bit of its error code that marks a write.
 */
enum { PAGE_FAULT = 14, FAULT_WAS_WRITE = 2 };

struct fault_context fault_context_read(const void *context) {
  const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (struct fault_context){.pc = (uintptr_t)registers[REG_RIP],
                                .stack_pointer = (uintptr_t)registers[REG_RSP],
                                .is_page_fault = registers[REG_TRAPNO] == PAGE_FAULT,
                                .is_write = registers[REG_ERR] & FAULT_WAS_WRITE};
}

void fault_context_jump(void *context, uintptr_t pc) {
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
}

uintptr_t fault_context_undo_call(void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  /* The byte before the return address belongs to the call instruction. */
  const uintptr_t pc = word_at((uintptr_t)registers[REG_RSP]) - 1;
  registers[REG_RIP] = (greg_t)pc;
  registers[REG_RSP] += (greg_t)sizeof pc;
  return pc;
}
