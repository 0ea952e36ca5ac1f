/* arch/aarch64/fault_context.c: reads the registers of the code that a fault interrupted. */
#include "arch/fault_context.h"
#include <signal.h>

enum { LINK_REGISTER = 30, INSTRUCTION_BYTES = 4 };
/* These are the class of a data abort in the exception syndrome register, and two of its bits. */
enum { DATA_ABORT = 0x24, CLASS_SHIFT = 26, WAS_WRITE = 1 << 6, WAS_CACHE_MAINTENANCE = 1 << 8 };

/* The kernel appends a list of records to the registers. An emulator may leave this one out. */
static uint64_t syndrome_of(const mcontext_t *registers) {
  const unsigned char *at = registers->__reserved;
  for (const struct _aarch64_ctx *record; (record = (const struct _aarch64_ctx *)at)->size;
       at += record->size)
    if (record->magic == ESR_MAGIC)
      return ((const struct esr_context *)record)->esr;
  return 0;
}

struct fault_context fault_context_read(const void *context) {
  const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
  const uint64_t syndrome = syndrome_of(registers);
  return (struct fault_context){.pc = registers->pc,
                                .stack_pointer = registers->sp,
                                .is_page_fault = true,
                                .is_write =
                                    (uint32_t)syndrome >> CLASS_SHIFT == DATA_ABORT &&
                                    (syndrome & (WAS_WRITE | WAS_CACHE_MAINTENANCE)) == WAS_WRITE};
}

void fault_context_jump(void *context, uintptr_t pc) {
  ((ucontext_t *)context)->uc_mcontext.pc = pc;
}

uintptr_t fault_context_undo_call(void *context) {
  mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
  return registers->pc = registers->regs[LINK_REGISTER] - INSTRUCTION_BYTES;
}
