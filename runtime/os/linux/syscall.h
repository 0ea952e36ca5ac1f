/* os/linux/syscall.h: system calls that bypass libc, and so errno, cancellation and every
 * interceptor. A failure is a negative errno. */
#pragma once
#include "base/compiler.h"
#include <sys/syscall.h>

#ifdef __clang_analyzer__ /* It would not see that the kernel writes through the arguments. */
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

#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                              \
  syscall_raw(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* Ends the process at once: no handler runs, and nothing is flushed. */
ALWAYS_INLINE _Noreturn void syscall_exit(int status) {
  for (;;)
    SYSCALL(SYS_exit_group, status);
}

/* In the kernel's signal sets. */
#define SIGNAL_BIT(signal_number) ((uint64_t)1 << ((signal_number) - 1))

/* A flag that every action needs on x86-64. libc sets it by itself. */
enum { KERNEL_SA_RESTORER = 0x04000000 };

/* The kernel's own struct sigaction, which libc's differs from. */
struct kernel_sigaction {
  void *handler;
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};
