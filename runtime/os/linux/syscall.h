/* os/linux/syscall.h: makes system calls without libc, so that they leave errno alone, are no
 * cancellation points and reach no interceptor. A failure returns a negative errno. Only os/linux
 * and entry/linux may include this. */
#pragma once
#ifdef __aarch64__
#include "arch/aarch64/linux_syscall.h"
#else
#include "arch/x86_64/linux_syscall.h"
#endif
#include "os/signals.h"
#include <fcntl.h>
#include <sys/syscall.h>

#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                              \
  syscall_raw(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* Ends the process at once: no handler runs, and nothing is flushed. */
ALWAYS_INLINE _Noreturn void syscall_exit(int status) {
  for (;;)
    SYSCALL(SYS_exit_group, status);
}

/* On x86-64, every signal action needs this flag. libc's sigaction adds it by itself. */
enum { KERNEL_SA_RESTORER = 0x04000000 };

/* This is the kernel's struct sigaction, which has a different layout from libc's. */
struct kernel_sigaction {
  void *handler;
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};
