/* arch/x86_64/try_write.S: implements arch/try_write.h for x86-64. */
#include "arch/common.inc"

.section .note.GNU-stack, "", @progbits
.text

FUNCTION __vptrsan_core_try_write
  lock orb $0, (%rdi)
  mov $1, %eax
  ret
END __vptrsan_core_try_write

FUNCTION __vptrsan_core_try_write_failed
  xor %eax, %eax
  ret
END __vptrsan_core_try_write_failed
