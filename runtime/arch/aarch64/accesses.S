/* arch/aarch64/accesses.S: the slow paths of loads and stores. Most calls are for the partly addressable
 * granule at the end of a block, and return at once. The others go on to C code, through a trampoline that
 * saves the caller's registers. x0 to x8 are free to use. */
#include "arch/aarch64/macros.inc"

/* Defines the slow path for an access that starts at x0. `size` is a number or a register, and is not 0. */
.macro SLOW_PATH name, size, mask, trampoline
FUNCTION \name
  mov x2, \size
  mov w7, #\mask
  mov x8, #VPTRSAN_SHADOW_OFFSET
  add x3, x0, x2
  sub x3, x3, #1
  add x4, x8, x0, lsr #3
  add x5, x8, x3, lsr #3
1:
  ldrb w6, [x4], #1
  and w6, w6, w7
  cmp x4, x5
  b.hi 2f
  cbz w6, 1b
  b \trampoline
2:
  cbz w6, 3f
  and w3, w3, #7
  cmp w6, #8
  ccmp w3, w6, #2, lo
  b.hs \trampoline
3:
  ret
END \name
.endm

.irp bytes, 1, 2, 4, 8, 16
SLOW_PATH __vptrsan_load\bytes, \bytes, FOR_READ, access_load_trampoline
SLOW_PATH __vptrsan_store\bytes, \bytes, FOR_WRITE, access_store_trampoline
.endr
SLOW_PATH __vptrsan_load, x1, FOR_READ, access_load_trampoline
SLOW_PATH __vptrsan_store, x1, FOR_WRITE, access_store_trampoline
SLOW_PATH __vptrsan_copy, x2, FOR_WRITE, access_store_copy_trampoline
SLOW_PATH __vptrsan_load_member, x2, FOR_MEMBER_READ, access_member_trampoline
SLOW_PATH __vptrsan_store_member, x2, FOR_WRITE, access_member_trampoline
SLOW_PATH __vptrsan_load_carried, x1, CARRYING(FOR_READ), access_load_trampoline
SLOW_PATH __vptrsan_load_carried_member, x2, CARRYING(FOR_MEMBER_READ), access_member_trampoline
TRAMPOLINE access_load
TRAMPOLINE access_store, access_store_fast
TRAMPOLINE access_store_copy, access_store_copy_fast
TRAMPOLINE access_member, access_member_fast

FUNCTION __vptrsan_leave_array
  CALL_KEEPING_REGISTERS arrays_leave
  ret
END __vptrsan_leave_array
