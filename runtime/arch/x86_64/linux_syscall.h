/* arch/x86_64/linux_syscall.h: the instruction that enters the Linux kernel. Only
 * os/linux/syscall.h includes this. */
#pragma once
#include "base/compiler.h"

/* The analyzer would not see that the kernel writes through the arguments. */
#ifdef __clang_analyzer__
long syscall_raw(long number, long a, long b, long c, long d, long e, long f);
#else
ALWAYS_INLINE long syscall_raw(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}
#endif
