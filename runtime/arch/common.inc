/* arch/common.inc: the assembler macros that do not depend on the processor. */
#include "vptrsan/abi.h"

/* These are the shadow bits that stop a read and a write. */
#define FOR_MEMBER_READ (0xff^VPTRSAN_SHADOW_FLAG_BITS)
#define FOR_READ (FOR_MEMBER_READ^VPTRSAN_SHADOW_MARKED)
#define FOR_WRITE 0xff
#define CARRYING(bits) (bits^VPTRSAN_SHADOW_GENERATION)

#define TOMBSTONE_SLOTS 1024

.macro FUNCTION name
  .globl \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro TRAMPOLINE target, fast
.hidden \target\()_trampoline
FUNCTION \target\()_trampoline
  CALL_KEEPING_REGISTERS \target, \fast
  ret
END \target\()_trampoline
.endm

/* Defines the tombstone vtable, whose slots lead to the stubs that start at tombstone_stubs. */
.macro TOMBSTONE_VTABLE stub_bytes
.section .data.rel.ro, "aw"
  .balign 8
  /* Zeroes stand for the virtual bases' offsets, the offset to top and the type_info. */
  .zero 8 * 64
  .globl __vptrsan_tombstone
  .type __vptrsan_tombstone, %object
__vptrsan_tombstone:
  .set slot, 0
  .rept TOMBSTONE_SLOTS
  .quad tombstone_stubs + slot * \stub_bytes
  .set slot, slot + 1
  .endr
  .size __vptrsan_tombstone, . - __vptrsan_tombstone
.endm
