/* arch/x86_64/stack_switch.S: implements arch/stack_switch.h for x86-64. */
#include "arch/x86_64/macros.inc"

FUNCTION __vptrsan_core_stack_switch
  OPEN_FRAME
  mov %rdx, %rsp
  call *%rsi
  CLOSE_FRAME
  ret
END __vptrsan_core_stack_switch

.hidden stack_switch_callers
FUNCTION stack_switch_callers
  OPEN_FRAME
  mov %rdx, %rbp
  call *%rsi
  pop %rbp
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  ret
END stack_switch_callers
