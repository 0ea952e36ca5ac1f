/* leak/waits.c: carries on a system call that the signal for stopping the world has interrupted. */
#include "leak/waits.h"
#include "arch/stack_switch.h"
#include "base/bits.h"
#include "base/bytes.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/pages.h"
#include <errno.h>
#include <signal.h>
#include <time.h>

enum { RED_ZONE = 128, SYSCALL_OPCODE = 0x050f, MOV_TO_EAX = 0xb8 };
#define NS_PER_MS 1000000L
#define NS_PER_S 1000000000L
#define MIN_SIGNAL_STACK (32 * KB)

static uint64_t next_hex(struct slice *line) {
  struct slice word = slice_trim(slice_next(line, ' '));
  uint64_t value;
  return slice_consume(&word, "0x") && slice_to_number(word, 16, &value) ? value : 0;
}

/* The file holds "running", or a number, six arguments, the stack pointer and the pc. */
bool waits_sample(int thread_id, struct wait_sample *sample) {
  TEXT_ON_STACK(path, 64);
  TEXT_ON_STACK(contents, 256);
  text_add(&path, "/proc/self/task/%d/syscall", thread_id);
  files_read(path.data, &contents);
  struct slice line = text_slice(&contents);
  if (slice_consume(&line, "running"))
    return false;
  if (slice_to_number(slice_next(&line, ' '), 10, &sample->number)) {
    sample->first_argument = next_hex(&line);
    for (int skipped = 0; skipped < 5; skipped++)
      next_hex(&line);
    sample->stack_pointer = next_hex(&line);
    sample->pc = next_hex(&line);
  }
  return true;
}

/* Returns the number of the call that has just failed with EINTR, or -1. Without a sample, as in a
 * process that has changed its user, the instruction before the call may still give the number. */
static long interrupted_call(const greg_t *registers, const struct wait_sample *sample) {
  const uintptr_t pc = (uintptr_t)registers[REG_RIP];
  if (registers[REG_RAX] != -EINTR || !pages_are_readable(pc - 8) ||
      *(const loose_u16 *)(pc - 2) != SYSCALL_OPCODE)
    return -1;
  if (sample->pc == pc && sample->stack_pointer == (uint64_t)registers[REG_RSP] &&
      sample->first_argument == (uint64_t)registers[REG_RDI])
    return (long)sample->number;
  const uint64_t code = word_at(pc - 8) >> 8;
  return (uint8_t)code == MOV_TO_EAX ? (long)(uint32_t)(code >> 8) : -1;
}

struct wait {
  long number, arguments[6], result;
  uint64_t mask;                /* The signals that the program had blocked. */
  long deadline;                /* In nanoseconds, if either of the next two is set. */
  long *milliseconds;           /* The argument that holds the time limit. */
  struct timespec *limit, copy; /* The same for a call that takes a timespec. */
  stack_t signal_stack;         /* What other handlers may use meanwhile. */
  void *retry[5];               /* For __builtin_longjmp. */
};

static long now(void) {
  struct timespec time = {0};
  SYSCALL(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static void limit_by_timespec(struct wait *wait, size_t argument, bool is_updated_by_kernel) {
  struct timespec *const limit = (struct timespec *)wait->arguments[argument];
  if (!limit || limit->tv_sec > INT32_MAX)
    return;
  wait->deadline = now() + limit->tv_sec * NS_PER_S + limit->tv_nsec;
  wait->limit = is_updated_by_kernel ? limit : &wait->copy;
  wait->arguments[argument] = (long)wait->limit;
}

/* For some calls the kernel keeps the deadline until the handler returns, and restart_syscall uses
 * it. The others get a deadline here, so that frequent stops cannot put their end off for ever. */
static void keep_deadline(struct wait *wait) {
  long *const arguments = wait->arguments;
  switch (wait->number) {
  case SYS_poll:
  case SYS_nanosleep:
    wait->number = SYS_restart_syscall;
    break;
  case SYS_clock_nanosleep:
    wait->number = arguments[1] & TIMER_ABSTIME ? wait->number : SYS_restart_syscall;
    break;
  case SYS_futex:
    wait->number = arguments[3] ? SYS_restart_syscall : wait->number;
    break;
  case SYS_epoll_wait:
  case SYS_epoll_pwait:
    wait->deadline = now() + (int)arguments[3] * NS_PER_MS;
    wait->milliseconds = (int)arguments[3] > 0 ? &arguments[3] : NULL;
    break;
  case SYS_ppoll:
  case SYS_rt_sigtimedwait:
    limit_by_timespec(wait, 2, wait->number == SYS_ppoll);
    break;
  case SYS_epoll_pwait2:
  case SYS_semtimedop:
    limit_by_timespec(wait, 3, false);
    break;
  case SYS_pselect6:
  case SYS_io_getevents:
  case SYS_io_pgetevents:
    limit_by_timespec(wait, 4, wait->number == SYS_pselect6);
    break;
  default:
    break;
  }
}

static void set_time_left(struct wait *wait) {
  const long remainder = wait->deadline - now(), left = remainder > 0 ? remainder : 0;
  if (wait->milliseconds)
    *wait->milliseconds = (left + NS_PER_MS - 1) / NS_PER_MS;
  if (wait->limit)
    *wait->limit = (struct timespec){left / NS_PER_S, left % NS_PER_S};
}

extern const char waits_unblocked[] __attribute__((visibility("hidden")));
extern const char waits_returned[] __attribute__((visibility("hidden")));

/* Unblocks signals and makes the call. Between the two labels, rbx holds `wait`. */
static NOINLINE long make_call(struct wait *wait) {
  long result = SYS_rt_sigprocmask;
  __asm__ volatile("mov %[how], %%edi\n lea %c[mask](%%rbx), %%rsi\n xor %%edx, %%edx\n"
                   "mov $8, %%r10d\n syscall\n"
                   "waits_unblocked:\n"
                   "mov (%%rbx), %%rax\n mov 8(%%rbx), %%rdi\n mov 16(%%rbx), %%rsi\n"
                   "mov 24(%%rbx), %%rdx\n mov 32(%%rbx), %%r10\n mov 40(%%rbx), %%r8\n"
                   "mov 48(%%rbx), %%r9\n syscall\n"
                   "waits_returned:"
                   : "+a"(result)
                   : "b"(wait), [how] "i"(SIG_SETMASK), [mask] "i"(offsetof(struct wait, mask))
                   : "rdi", "rsi", "rdx", "r10", "r8", "r9", "rcx", "r11", "memory");
  return result;
}

/* A signal of the program's that came during the stop must end the wait, as it would have. */
static bool handles_pending_signal(const struct wait *wait) {
  const uint64_t mask = wait->mask | SIGNAL_BIT(STOP_SIGNAL);
  return SYSCALL(SYS_ppoll, NULL, 0, &(struct timespec){0}, &mask, sizeof mask) == -EINTR;
}

static void finish_wait(void *context) {
  struct wait *const wait = context;
  if (wait->signal_stack.ss_sp)
    SYSCALL(SYS_sigaltstack, &wait->signal_stack, NULL);
  (void)__builtin_setjmp(wait->retry);
  set_time_left(wait);
  wait->result = handles_pending_signal(wait) ? -EINTR : make_call(wait);
  const uint64_t all = UINT64_MAX;
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
}

/* The program's handlers must run on the stacks that they expect. So if this handler has moved to
 * the signal stack, the wait goes back to the interrupted stack, and the signal stack shrinks to
 * its unused part. The return from this handler restores it. */
static void finish_wait_on_interrupted_stack(struct wait *wait, const ucontext_t *context) {
  const uintptr_t base = (uintptr_t)context->uc_stack.ss_sp, here = (uintptr_t)THIS_FRAME();
  const uintptr_t interrupted = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
  if (!is_within(here, base, context->uc_stack.ss_size) ||
      is_within(interrupted, base, context->uc_stack.ss_size))
    return finish_wait(wait);
  const bool has_room = here - base > MIN_SIGNAL_STACK;
  wait->signal_stack = (stack_t){(void *)base, has_room ? 0 : SS_DISABLE, here - base - KB};
  stack_switch(wait, finish_wait, (void *)round_down(interrupted - RED_ZONE, 16));
}

void waits_resume(ucontext_t *context, const struct wait_sample *sample) {
  greg_t *const registers = context->uc_mcontext.gregs;
  const char *const pc = (const char *)registers[REG_RIP];
  /* An earlier stop's handler is already finishing this wait. A jump back to it keeps handlers from
   * piling up, and keeps the kernel's deadline, which a return would discard. */
  if ((pc >= waits_unblocked && pc < waits_returned) ||
      (pc == waits_returned && registers[REG_RAX] == -EINTR))
    __builtin_longjmp(((struct wait *)registers[REG_RBX])->retry, 1);

  struct wait wait = {.number = interrupted_call(registers, sample),
                      .arguments = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                    registers[REG_R10], registers[REG_R8], registers[REG_R9]},
                      .mask = context->uc_sigmask.__val[0]};
  /* A close that fails has still closed its descriptor. */
  if (wait.number < 0 || wait.number == SYS_close)
    return;
  keep_deadline(&wait);
  finish_wait_on_interrupted_stack(&wait, context);
  registers[REG_RAX] = wait.result;
}
