/* arch/aarch64/stack_switch.S: implements arch/stack_switch.h for AArch64. */
#include "arch/aarch64/macros.inc"

FUNCTION __vptrsan_core_stack_switch
  OPEN_FRAME
  mov sp, x2
  blr x1
  mov sp, x29
  CLOSE_FRAME
  ret
END __vptrsan_core_stack_switch

.hidden stack_switch_callers
FUNCTION stack_switch_callers
  OPEN_FRAME
  mov x29, x2
  blr x1
  CLOSE_FRAME
  ret
END stack_switch_callers
