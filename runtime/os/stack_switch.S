/* os/stack_switch.S: runs a function on another stack. */
#include "os/arch_x86_64.inc"

.hidden stack_switch
FUNCTION stack_switch
  OPEN_FRAME
  mov %rdx, %rsp
  call *%rsi
  CLOSE_FRAME
  ret
END stack_switch
