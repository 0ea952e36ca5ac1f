/* arch/x86_64/accesses.S: the slow paths of loads and stores. Most calls are for the partly
 * addressable granule at the end of a block, and return at once. The others go on to C code,
 * through a trampoline that saves every register. */
#include "arch/x86_64/macros.inc"

/* Defines the slow path for an access that starts at rdi. `size` is an assembler operand whose
 * value is not 0. A short access usually lies within one granule, so it first compares its last
 * offset with that granule's count of addressable bytes. */
.macro SLOW_PATH name, size, mask, trampoline, is_short=0
FUNCTION \name
  push %rax
  .cfi_adjust_cfa_offset 8
  .if \is_short
  mov %rdi, %rax
  shr $3, %rax
  movzbl VPTRSAN_SHADOW_OFFSET(%rax), %eax
  test $\mask & ~7, %al
  jnz 4f
  dec %eax
  and $7, %eax
  mov %edi, %r11d
  and $7, %r11d
  add \size - 1, %r11d
  cmp %eax, %r11d
  ja 5f
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_adjust_cfa_offset 8
5:
  .endif
  lea -1(%rdi), %r11
  add \size, %r11
  shr $3, %r11
  mov %rdi, %rax
  shr $3, %rax
  jmp 2f
1:
  testb $\mask, VPTRSAN_SHADOW_OFFSET(%rax)
  jnz 4f
  inc %rax
2:
  cmp %r11, %rax
  jb 1b
  movzbl VPTRSAN_SHADOW_OFFSET(%rax), %eax
  and $\mask, %eax
  jz 3f
  cmp $8, %eax
  jae 4f
  lea -1(%rdi), %r11
  add \size, %r11
  and $7, %r11d
  cmp %eax, %r11d
  jae 4f
3:
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_adjust_cfa_offset 8
4:
  pop %rax
  .cfi_adjust_cfa_offset -8
  mov \size, %r11
  jmp \trampoline
END \name
.endm

.macro SIZED bytes
  SLOW_PATH __vptrsan_load\bytes, $\bytes, FOR_READ, access_load_trampoline, (\bytes < 8)
  .if \bytes == 8
  SLOW_PATH __vptrsan_store8, $8, FOR_WRITE, store_link
  .else
  SLOW_PATH __vptrsan_store\bytes, $\bytes, FOR_WRITE, access_store_trampoline, (\bytes < 8)
  .endif
.endm

/* A pool writes its link into every object that it takes back, so that case saves no registers. */
.hidden store_link
FUNCTION store_link
  RETURN_IF *__vptrsan_core_marks_overwrite_granule@GOTPCREL(%rip)
  mov $8, %r11d
  jmp access_store_trampoline
END store_link

/* The same goes for a copy that restores an object from a snapshot. */
.hidden copy_object
FUNCTION copy_object
  RETURN_IF *__vptrsan_core_registry_copy_keeps_object@GOTPCREL(%rip)
  mov %rdx, %r11
  jmp access_store_copy_trampoline
END copy_object

SIZED 1
SIZED 2
SIZED 4
SIZED 8
SIZED 16
SLOW_PATH __vptrsan_load, %rsi, FOR_READ, access_load_trampoline
SLOW_PATH __vptrsan_store, %rsi, FOR_WRITE, access_store_trampoline
SLOW_PATH __vptrsan_copy, %rdx, FOR_WRITE, copy_object
TRAMPOLINE access_load
TRAMPOLINE access_store, access_store_fast
TRAMPOLINE access_store_copy, access_store_copy_fast
SLOW_PATH __vptrsan_load_member, %rdx, FOR_MEMBER_READ, access_member_trampoline
SLOW_PATH __vptrsan_store_member, %rdx, FOR_WRITE, access_member_trampoline
TRAMPOLINE access_member, access_member_fast
SLOW_PATH __vptrsan_load_carried, %rsi, CARRYING(FOR_READ), access_load_trampoline
SLOW_PATH __vptrsan_load_carried_member, %rdx, CARRYING(FOR_MEMBER_READ), access_member_trampoline

FUNCTION __vptrsan_leave_array
  mov %rdx, %r11
  jmp arrays_leave_trampoline
END __vptrsan_leave_array
TRAMPOLINE arrays_leave
