/* arch/x86_64/object_checks.S: the trampoline from instrumented code to the slow check of an
 * object, and the tombstone vtable. Each slot of that vtable leads to a stub which passes the
 * slot's number to the runtime, and then jumps to the function that the runtime returns. */
#include "arch/x86_64/macros.inc"

#define STUB_BYTES 16

FUNCTION __vptrsan_check_object
  RETURN_IF registry_check_quickly
  CALL_KEEPING_REGISTERS object_checks_classify, object_checks_fast
  ret
END __vptrsan_check_object

.hidden tombstone_stubs
FUNCTION tombstone_stubs
  .set slot, 0
  .rept TOMBSTONE_SLOTS
  .balign STUB_BYTES
  mov $slot, %r11d
  jmp 1f
  .set slot, slot + 1
  .endr
1:
  CALL_KEEPING_REGISTERS object_checks_on_tombstone
  jmp *%r11
END tombstone_stubs

TOMBSTONE_VTABLE STUB_BYTES
