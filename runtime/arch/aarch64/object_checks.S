/* arch/aarch64/object_checks.S: the trampoline from instrumented code to the slow check of an object, and
 * the tombstone vtable. Each slot of that vtable leads to a stub which passes the slot's number to the
 * runtime, and then jumps to the function that the runtime returns. */
#include "arch/aarch64/macros.inc"

#define STUB_BYTES 8

FUNCTION __vptrsan_check_object
  CALL_KEEPING_REGISTERS object_checks_classify, object_checks_fast
  ret
END __vptrsan_check_object

.macro EACH_ARGUMENT operation
  \operation x0, x1, [sp]
  \operation x2, x3, [sp, #16]
  \operation x4, x5, [sp, #32]
  \operation x6, x7, [sp, #48]
  \operation x8, x9, [sp, #64]
  \operation q0, q1, [sp, #80]
  \operation q2, q3, [sp, #112]
  \operation q4, q5, [sp, #144]
  \operation q6, q7, [sp, #176]
.endm

.hidden tombstone_stubs
FUNCTION tombstone_stubs
  .set slot, 0
  .rept TOMBSTONE_SLOTS
  mov x16, #slot
  b 1f
  .set slot, slot + 1
  .endr
1:
  OPEN_FRAME
  sub sp, sp, #208
  EACH_ARGUMENT stp
  mov x1, x0 /* The address of a result has a register of its own, so `this` is always first. */
  mov x2, x16
  mov x3, x29
  bl object_checks_on_tombstone
  mov x16, x0
  EACH_ARGUMENT ldp
  mov sp, x29
  CLOSE_FRAME
  br x16
END tombstone_stubs

TOMBSTONE_VTABLE STUB_BYTES
