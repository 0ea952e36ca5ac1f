/* os/linux/stop_signal.c: shares STOP_SIGNAL between glibc and the runtime. */
#include "os/linux/stop_signal.h"
#include "arch/signal_context.h"
#include "os/linux/syscall.h"
#include "os/linux/waits.h"

static struct listener {
  int code;
  stop_signal_listener *listen;
} listeners[3];
static struct kernel_sigaction glibc_action;

static void on_signal(int signal_number, siginfo_t *info, void *context) {
  for (const struct listener *at = listeners; at < listeners + COUNT_OF(listeners); at++)
    if (at->listen && at->code == info->si_code)
      return at->listen(info, context);
  if (glibc_action.handler)
    ((void (*)(int, siginfo_t *, void *))glibc_action.handler)(signal_number, info, context);
}

/* glibc's handler is saved first, because a setuid may need it as soon as it is replaced. */
void stop_signal_install(void) {
  const struct kernel_sigaction ours = {on_signal,
                                        SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER,
                                        signal_context_return, UINT64_MAX};
  struct kernel_sigaction before = {0};
  SYSCALL(SYS_rt_sigaction, STOP_SIGNAL, NULL, &before, sizeof ours.mask);
  if (before.handler == ours.handler)
    return;
  if (before.flags & SA_SIGINFO)
    glibc_action = before;
  SYSCALL(SYS_rt_sigaction, STOP_SIGNAL, &ours, NULL, sizeof ours.mask);
}

void stop_signal_set_listener(int code, stop_signal_listener *listener) {
  struct listener *at = listeners;
  while (at->listen && at->code != code)
    at++;
  at->code = code;
  __atomic_store_n(&at->listen, listener, __ATOMIC_RELEASE);
  stop_signal_install();
}
