/* os/linux/waits.c: resumes a system call that STOP_SIGNAL has interrupted. */
#include "os/linux/waits.h"
#include "arch/cpu.h"
#include "arch/signal_context.h"
#include "arch/stack_switch.h"
#include "base/bits.h"
#include "base/bytes.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/pages.h"
#include <errno.h>
#include <signal.h>
#include <time.h>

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

/* Returns the call that has just failed with EINTR. Its number is -1 if there is none, or too
 * little is known of it. A process that has changed its user cannot read a sample, and then the
 * context alone may still tell. */
static struct system_call interrupted_call(const ucontext_t *context,
                                           const struct wait_sample *sample) {
  const struct interrupted_code code = signal_context_read(context);
  struct system_call call = code.call;
  if (code.result != -EINTR || !pages_are_readable(code.pc - 8) ||
      !signal_context_follows_system_call(code.pc)) {
    call.number = -1;
  } else if (sample->pc == code.pc && sample->stack_pointer == code.stack_pointer &&
             (call.number < 0 ? sample->first_argument == (uint64_t)call.arguments[0]
                              : sample->number == (uint64_t)call.number)) {
    call.number = (long)sample->number;
    call.arguments[0] = (long)sample->first_argument;
  } else {
    call.number = signal_context_guess_call_number(context);
  }
  return call;
}

struct wait {
  struct system_call call; /* It comes first, so that a pointer to it also points to the wait. */
  long result;
  long deadline;      /* In nanoseconds. It is valid if `milliseconds` or `limit` is set. */
  long *milliseconds; /* The argument that holds the time limit. */
  struct timespec *limit, copy; /* The time limit of a call that takes a timespec. */
  stack_t signal_stack;         /* The signal stack that other handlers may use meanwhile. */
  cpu_escape retry;
};

static void limit_by_timespec(struct wait *wait, size_t argument, bool is_updated_by_kernel) {
  struct timespec *const limit = (struct timespec *)wait->call.arguments[argument];
  if (!limit || limit->tv_sec > INT32_MAX)
    return;
  wait->deadline = clock_now_ns() + limit->tv_sec * NS_PER_S + limit->tv_nsec;
  wait->limit = is_updated_by_kernel ? limit : &wait->copy;
  wait->call.arguments[argument] = (long)wait->limit;
}

/* Makes the repeated call end when the original would have. For some calls, the kernel keeps the
 * deadline until the handler returns, and restart_syscall uses it. The others get a deadline here,
 * so that frequent stops cannot postpone their end for ever. */
static void keep_deadline(struct wait *wait) {
  long *const arguments = wait->call.arguments;
  switch (wait->call.number) {
#ifdef SYS_poll
  case SYS_poll:
#endif
  case SYS_nanosleep:
    wait->call.number = SYS_restart_syscall;
    break;
  case SYS_clock_nanosleep:
    wait->call.number = arguments[1] & TIMER_ABSTIME ? wait->call.number : SYS_restart_syscall;
    break;
  case SYS_futex:
    wait->call.number = arguments[3] ? SYS_restart_syscall : wait->call.number;
    break;
#ifdef SYS_epoll_wait
  case SYS_epoll_wait:
#endif
  case SYS_epoll_pwait:
    wait->deadline = clock_now_ns() + (int)arguments[3] * NS_PER_MS;
    wait->milliseconds = (int)arguments[3] > 0 ? &arguments[3] : NULL;
    break;
  case SYS_ppoll:
  case SYS_rt_sigtimedwait:
    limit_by_timespec(wait, 2, wait->call.number == SYS_ppoll);
    break;
  case SYS_epoll_pwait2:
  case SYS_semtimedop:
    limit_by_timespec(wait, 3, false);
    break;
  case SYS_pselect6:
  case SYS_io_getevents:
  case SYS_io_pgetevents:
    limit_by_timespec(wait, 4, wait->call.number == SYS_pselect6);
    break;
  default:
    break;
  }
}

static void set_time_left(struct wait *wait) {
  const long remainder = wait->deadline - clock_now_ns(), left = remainder > 0 ? remainder : 0;
  if (wait->milliseconds)
    *wait->milliseconds = (left + NS_PER_MS - 1) / NS_PER_MS;
  if (wait->limit)
    *wait->limit = (struct timespec){left / NS_PER_S, left % NS_PER_S};
}

/* Lets the program handle any signal that arrived during the stop. Returns whether there was one,
 * since it would have ended the wait. */
static bool handles_pending_signal(const struct wait *wait) {
  const uint64_t mask = wait->call.mask | SIGNAL_BIT(STOP_SIGNAL);
  return SYSCALL(SYS_ppoll, NULL, 0, &(struct timespec){0}, &mask, sizeof mask) == -EINTR;
}

static void finish_wait(void *context) {
  struct wait *const wait = context;
  if (wait->signal_stack.ss_sp)
    SYSCALL(SYS_sigaltstack, &wait->signal_stack, NULL);
  (void)CPU_SET_ESCAPE(wait->retry);
  set_time_left(wait);
  wait->result = handles_pending_signal(wait) ? -EINTR : signal_context_make_call(&wait->call);
  const uint64_t all = UINT64_MAX;
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
}

/* The program's handlers must run on the stacks that they expect. So if this handler has moved to
 * the signal stack, the wait goes back to the interrupted stack, and the signal stack shrinks to
 * its unused part. The return from this handler restores it. */
static void finish_wait_on_interrupted_stack(struct wait *wait, const ucontext_t *context) {
  const uintptr_t base = (uintptr_t)context->uc_stack.ss_sp, here = (uintptr_t)THIS_FRAME();
  const uintptr_t interrupted = signal_context_read(context).stack_pointer;
  if (!is_within(here, base, context->uc_stack.ss_size) ||
      is_within(interrupted, base, context->uc_stack.ss_size))
    return finish_wait(wait);
  const bool has_room = here - base > MIN_SIGNAL_STACK;
  wait->signal_stack = (stack_t){(void *)base, has_room ? 0 : SS_DISABLE, here - base - KB};
  stack_switch(wait, finish_wait, (void *)round_down(interrupted - CPU_RED_ZONE_BYTES, 16));
}

void waits_resume(ucontext_t *context, const struct wait_sample *sample) {
  /* An earlier stop's handler is already finishing this wait. A jump back to it keeps handlers from
   * piling up, and keeps the kernel's deadline, which a return would discard. */
  struct wait *const earlier = (struct wait *)signal_context_unfinished_call(context);
  if (earlier)
    CPU_ESCAPE(earlier->retry);

  struct wait wait = {.call = interrupted_call(context, sample)};
  /* A close that fails has still closed its descriptor. */
  if (wait.call.number < 0 || wait.call.number == SYS_close)
    return;
  keep_deadline(&wait);
  finish_wait_on_interrupted_stack(&wait, context);
  signal_context_set_result(context, wait.result);
}
