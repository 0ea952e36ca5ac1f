/* arch/aarch64/escape.S: a jump out of nested calls, for which clang has no builtin on AArch64. */
#include "arch/aarch64/macros.inc"

.macro EACH_SAVED operation
  \operation x19, x20, [x0]
  \operation x21, x22, [x0, #16]
  \operation x23, x24, [x0, #32]
  \operation x25, x26, [x0, #48]
  \operation x27, x28, [x0, #64]
  \operation x29, x30, [x0, #80]
  \operation d8, d9, [x0, #96]
  \operation d10, d11, [x0, #112]
  \operation d12, d13, [x0, #128]
  \operation d14, d15, [x0, #144]
  \operation x1, x2, [x0, #160]
.endm

.hidden escape_set
FUNCTION escape_set
  mov x1, sp
  EACH_SAVED stp
  mov w0, #0
  ret
END escape_set

.hidden escape_take
FUNCTION escape_take
  EACH_SAVED ldp
  mov sp, x1
  mov w0, #1
  ret
END escape_take
