/* os/linux/syscall.h: system calls that bypass libc, and so errno, cancellation and every
 * interceptor. A failure is a negative errno. */
#pragma once
#include "arch/x86_64/linux_syscall.h"
#include "os/signals.h"
#include <sys/syscall.h>

#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                              \
  syscall_raw(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* Ends the process at once: no handler runs, and nothing is flushed. */
ALWAYS_INLINE _Noreturn void syscall_exit(int status) {
  for (;;)
    SYSCALL(SYS_exit_group, status);
}

/* A flag that every action needs on x86-64. libc sets it by itself. */
enum { KERNEL_SA_RESTORER = 0x04000000 };

/* The kernel's own struct sigaction, which libc's differs from. */
struct kernel_sigaction {
  void *handler;
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};
