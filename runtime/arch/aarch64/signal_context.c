/* arch/aarch64/signal_context.c: the registers of a signal context and of a system call, for Linux
 * on AArch64. */
#include "arch/signal_context.h"
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

enum { NUMBER_REGISTER = 8, CALL_REGISTER = 19 };

/* Unwinders recognise a signal frame by these exact instructions, but only if no unwind table
 * covers the one before them. The nop is that one. */
__asm__(".pushsection .text\n.p2align 2\nnop\n.globl signal_context_return\n.hidden "
        "signal_context_return\n"
        "signal_context_return: mov x8, #139\nsvc #0\n.popsection");

static const mcontext_t *registers_of(const ucontext_t *context) { return &context->uc_mcontext; }

struct interrupted_code signal_context_read(const void *context) {
  const mcontext_t *const registers = registers_of(context);
  struct interrupted_code code = {
      .pc = registers->pc,
      .stack_pointer = registers->sp,
      .result = (long)registers->regs[0],
      .call = {.number = (long)registers->regs[NUMBER_REGISTER],
               .mask = ((const ucontext_t *)context)->uc_sigmask.__val[0]}};
  for (size_t i = 1; i < SYSTEM_CALL_ARGUMENTS; i++)
    code.call.arguments[i] = (long)registers->regs[i];
  return code;
}

void signal_context_set_result(void *context, long result) {
  ((ucontext_t *)context)->uc_mcontext.regs[0] = (uint64_t)result;
}

bool signal_context_follows_system_call(uintptr_t pc) {
  const uint32_t svc = 0xd4000001;
  return ((const uint32_t *)pc)[-1] == svc;
}

/* The first argument is lost. So a call can be repeated only if the kernel has kept it for
 * restart_syscall, or if that argument is an empty list. */
long signal_context_guess_call_number(const void *context) {
  const unsigned long long *const registers = registers_of(context)->regs;
  const long number = (long)registers[NUMBER_REGISTER];
  return number == SYS_nanosleep ||
                 (number == SYS_clock_nanosleep && !(registers[1] & TIMER_ABSTIME)) ||
                 (number == SYS_futex && registers[3]) || (number == SYS_ppoll && !registers[1])
             ? number
             : -1;
}

extern const char signal_context_unblocked[] __attribute__((visibility("hidden")));
extern const char signal_context_returned[] __attribute__((visibility("hidden")));

/* Between the two labels, x19 holds `call`, so that a handler can find it. */
NOINLINE long signal_context_make_call(struct system_call *call) {
  register long result __asm__("x0") = SIG_SETMASK;
  register struct system_call *held __asm__("x19") = call;
  __asm__ volatile("add x1, x19, %[mask]\n mov x2, #0\n mov x3, #8\n mov x8, %[set_mask]\n svc #0\n"
                   "signal_context_unblocked:\n"
                   "ldp x8, x0, [x19]\n ldp x1, x2, [x19, #16]\n ldp x3, x4, [x19, #32]\n"
                   "ldr x5, [x19, #48]\n svc #0\n"
                   "signal_context_returned:"
                   : "+r"(result)
                   : "r"(held), [set_mask] "i"(SYS_rt_sigprocmask),
                     [mask] "i"(offsetof(struct system_call, mask))
                   : "x1", "x2", "x3", "x4", "x5", "x8", "memory");
  return result;
}

struct system_call *signal_context_unfinished_call(const void *context) {
  const mcontext_t *const registers = registers_of(context);
  const char *const pc = (const char *)registers->pc;
  const bool is_unfinished = (pc >= signal_context_unblocked && pc < signal_context_returned) ||
                             (pc == signal_context_returned && (long)registers->regs[0] == -EINTR);
  return is_unfinished ? (struct system_call *)registers->regs[CALL_REGISTER] : NULL;
}
