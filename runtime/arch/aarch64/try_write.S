/* arch/aarch64/try_write.S: implements arch/try_write.h for AArch64. */
#include "arch/aarch64/macros.inc"

FUNCTION __vptrsan_core_try_write
1:
  ldxrb w1, [x0]
  stxrb w2, w1, [x0]
  cbnz w2, 1b
  mov w0, #1
  ret
END __vptrsan_core_try_write

FUNCTION __vptrsan_core_try_write_failed
  mov w0, #0
  ret
END __vptrsan_core_try_write_failed
