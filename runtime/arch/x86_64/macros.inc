/* arch/x86_64/macros.inc: assembler macros for calling the runtime's C code without changing the
 * caller's registers. */
#include "arch/common.inc"

.macro OPEN_FRAME
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm

.macro CLOSE_FRAME
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
.endm

/* Calls a function that follows the preserve_all convention, and returns if its result is true. */
.macro RETURN_IF function:vararg
  push %rax
  .cfi_adjust_cfa_offset 8
  call \function
  test %al, %al
  pop %rax
  .cfi_adjust_cfa_offset -8
  jz 8f
  ret
8:
.endm

/* The XSAVE mask for the SSE, AVX and AVX-512 registers, and the most bytes that XSAVE writes for
 * them. */
#define VECTOR_STATE 0xe6
#define VECTOR_STATE_BYTES 2688
#define XSAVE_HEADER 512
#define OSXSAVE_BIT 27
#define HAS_XSAVE 2

#define SSE_REGISTERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define SAVED_BYTES (10 * 8 + 16 * 16)

/* Calls target(rdi, rsi, r11, frame) and leaves its result in r11. No other register changes.
 *
 * Saving the wide vector registers takes a hundred nanoseconds, and only libc uses them. So the
 * function `fast`, which must not call libc, is tried first with the same arguments. If it returns
 * true, `target` is not called. */
.macro CALL_KEEPING_REGISTERS target, fast
  OPEN_FRAME
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r11
  push %\register
  .endr
  sub $16 * 16, %rsp
  and $-16, %rsp
  .irp n, SSE_REGISTERS
  movups %xmm\n, 16 * \n - SAVED_BYTES(%rbp)
  .endr
  .ifnb \fast
  mov %r11, %rdx
  mov %rbp, %rcx
  call \fast
  test %al, %al
  jnz 9f
  .endif

  sub $VECTOR_STATE_BYTES, %rsp
  and $-64, %rsp
  cmpb $HAS_XSAVE, xsave_support(%rip)
  je 6f
  call ask_for_xsave
  jne 7f
6:
  xor %edx, %edx
  .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
  mov %rdx, XSAVE_HEADER + \offset(%rsp)
  .endr
  mov $VECTOR_STATE, %eax
  xsave (%rsp)
7:
  mov -32(%rbp), %rsi
  mov -40(%rbp), %rdi
  mov -72(%rbp), %rdx
  mov %rbp, %rcx
  call \target
  mov %rax, %r11
  cmpb $HAS_XSAVE, xsave_support(%rip)
  jne 9f
  mov $VECTOR_STATE, %eax
  xor %edx, %edx
  xrstor (%rsp)
9:
  .irp n, SSE_REGISTERS
  movups 16 * \n - SAVED_BYTES(%rbp), %xmm\n
  .endr
  lea -64(%rbp), %rsp
  .irp register, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  pop %\register
  .endr
  CLOSE_FRAME
.endm

.section .note.GNU-stack, "", @progbits
.lcomm xsave_support, 1 /* This is 0 until CPUID has been asked about XSAVE. */
.text

/* Sets the zero flag if XSAVE can be used. Without it, there are no wide registers to save. */
ask_for_xsave:
  cmpb $0, xsave_support(%rip)
  jne 1f
  push %rbx
  mov $1, %eax
  cpuid
  pop %rbx
  bt $OSXSAVE_BIT, %ecx
  mov $HAS_XSAVE - 1, %eax
  adc $0, %eax
  mov %al, xsave_support(%rip)
1:
  cmpb $HAS_XSAVE, xsave_support(%rip)
  ret
