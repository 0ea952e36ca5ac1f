/* arch/aarch64/macros.inc: assembler macros for calling the runtime's C code without changing the
 * caller's registers. */
#include "arch/common.inc"

.macro OPEN_FRAME
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
.endm

/* The stack pointer must be at the frame record again. */
.macro CLOSE_FRAME
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
.endm

.macro EACH_KEPT operation
  \operation x9, x10, [sp, #32]
  \operation x11, x12, [sp, #48]
  \operation x13, x14, [sp, #64]
  \operation q8, q9, [sp, #80]
  \operation q10, q11, [sp, #112]
  \operation q12, q13, [sp, #144]
  \operation q14, q15, [sp, #176]
  \operation q16, q17, [sp, #208]
  \operation q18, q19, [sp, #240]
  \operation q20, q21, [sp, #272]
  \operation q22, q23, [sp, #304]
  \operation q24, q25, [sp, #336]
  \operation q26, q27, [sp, #368]
  \operation q28, q29, [sp, #400]
  \operation q30, q31, [sp, #432]
.endm

/* Calls target(x0, x1, x2, frame), and keeps what LLVM's preserve_all convention asks for: x9 to x15, and
 * q8 to q31. The function `fast` is tried first with the same arguments. If it returns true, `target` is
 * not called. */
.macro CALL_KEEPING_REGISTERS target, fast
  OPEN_FRAME
  sub sp, sp, #464
  stp x0, x1, [sp]
  stp x2, x15, [sp, #16]
  EACH_KEPT stp
  .ifnb \fast
  mov x3, x29
  bl \fast
  tbnz w0, #0, 9f
  ldp x0, x1, [sp]
  ldr x2, [sp, #16]
  .endif
  mov x3, x29
  bl \target
9:
  ldr x15, [sp, #24]
  EACH_KEPT ldp
  mov sp, x29
  CLOSE_FRAME
.endm

.section .note.GNU-stack, "", %progbits
.text
