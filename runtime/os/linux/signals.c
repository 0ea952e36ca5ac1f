/* os/linux/signals.c: controls how signals reach the calling thread. */
#include "os/signals.h"
#include "arch/cpu.h"
#include "os/linux/syscall.h"
#include <signal.h>

static uint64_t change_mask(int how, uint64_t mask) {
  uint64_t before = 0;
  SYSCALL(SYS_rt_sigprocmask, how, &mask, &before, sizeof mask);
  return before;
}

uint64_t signals_set_mask(uint64_t mask) { return change_mask(SIG_SETMASK, mask); }
uint64_t signals_block(uint64_t mask) { return change_mask(SIG_BLOCK, mask); }

struct signal_stack signals_disable_stack(void) {
  stack_t before = {.ss_flags = SS_DISABLE};
  SYSCALL(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, &before);
  return (struct signal_stack){before.ss_sp, before.ss_flags, before.ss_size};
}

void signals_restore_stack(struct signal_stack saved) {
  const stack_t stack = {.ss_sp = saved.begin, .ss_flags = saved.flags, .ss_size = saved.size};
  SYSCALL(SYS_sigaltstack, &stack, NULL);
}

static cpu_escape fault_escape;

static void escape_from_fault(void) { CPU_ESCAPE(fault_escape); }

static NOINLINE void run_with_escape(void (*work)(void *context), void *context) {
  if (!CPU_SET_ESCAPE(fault_escape))
    work(context);
}

void signals_run_until_fault(void (*work)(void *context), void *context) {
  const struct kernel_sigaction guard = {escape_from_fault, SA_NODEFER | KERNEL_SA_RESTORER,
                                         escape_from_fault, 0};
  struct kernel_sigaction on_segv = {0}, on_bus = {0};
  SYSCALL(SYS_rt_sigaction, SIGSEGV, &guard, &on_segv, sizeof guard.mask);
  SYSCALL(SYS_rt_sigaction, SIGBUS, &guard, &on_bus, sizeof guard.mask);
  const uint64_t blocked = change_mask(SIG_UNBLOCK, SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS));
  run_with_escape(work, context);
  signals_set_mask(blocked);
  SYSCALL(SYS_rt_sigaction, SIGSEGV, &on_segv, NULL, sizeof guard.mask);
  SYSCALL(SYS_rt_sigaction, SIGBUS, &on_bus, NULL, sizeof guard.mask);
}
