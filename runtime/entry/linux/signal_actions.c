/* entry/linux/signal_actions.c: intercepts sigaction and signal for the fault signals. */
#include "entry/linux/signal_actions.h"
#include "base/bits.h"
#include "entry/linux/intercept.h"
#include "os/core_dump.h"
#include "os/lock.h"
#include "os/modules.h"
#include "os/process.h"
#include "os/signals.h"
#include <dlfcn.h>

DECLARE_REAL(int, sigaction, (int, const struct sigaction *, struct sigaction *));

/* Whether the runtime's handler is installed for each signal. */
static bool is_taken[NSIG];
/* The program's action for each signal. A change is written to the copy that is not in use, and
 * then counted. So a handler can read an action without a lock, and a forked child never inherits
 * half of one. */
static struct programs_action {
  struct sigaction copies[2];
  size_t changes;
} programs_actions[NSIG];
/* This lock serialises changes. It is held with all signals blocked. */
static struct lock changing;
static long actions_owner; /* The process that the table describes. A child of vfork shares it. */

static signal_handler *runtime_handler;

static option_handling option_for(int signal_number) {
  switch (signal_number) {
  case SIGSEGV:
    return options.handle_segv;
  case SIGBUS:
    return options.handle_sigbus;
  case SIGILL:
    return options.handle_sigill;
  case SIGFPE:
    return options.handle_sigfpe;
  case SIGABRT:
    return options.handle_abort;
  case SIGTRAP:
    return options.handle_sigtrap;
  default:
    return HANDLE_NEVER;
  }
}

option_handling signal_actions_handling(int signal_number) {
  option_handling handling = option_for(signal_number);
  if (handling == OPTION_AUTO)
    handling = options.handle_segv ? HANDLE_UNLESS_HANDLED : HANDLE_NEVER;
  return handling && !options.allow_user_segv_handler ? HANDLE_ALWAYS : handling;
}

struct sigaction signal_actions_get(int signal_number) {
  const struct programs_action *entry = &programs_actions[signal_number];
  for (;;) {
    const size_t changes = __atomic_load_n(&entry->changes, __ATOMIC_ACQUIRE);
    const struct sigaction action = entry->copies[changes % 2];
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (changes == __atomic_load_n(&entry->changes, __ATOMIC_RELAXED))
      return action;
  }
}

/* Records the program's action, and returns the previous one. The program's handler runs inside the
 * runtime's, so the runtime's is installed with the program's flags and mask. */
static struct sigaction install(int signal_number, struct sigaction programs) {
  struct sigaction ours = {.sa_flags = SA_ONSTACK};
  if (signal_actions_has_handler(&programs) &&
      signal_actions_handling(signal_number) != HANDLE_ALWAYS)
    ours = programs;
  ours.sa_sigaction = runtime_handler;
  ours.sa_flags = (ours.sa_flags | SA_SIGINFO) & (int)~SA_RESETHAND;
  /* An ignored signal must interrupt no system call, and stay ignored across exec. */
  if (programs.sa_handler == SIG_IGN && !signal_actions_is_fault(signal_number))
    ours = programs;

  struct programs_action *entry = &programs_actions[signal_number];
  const uint64_t blocked = signals_set_mask(UINT64_MAX);
  const bool is_locked = lock_acquire(&changing);
  const struct sigaction before = entry->copies[entry->changes % 2];
  entry->copies[(entry->changes + 1) % 2] = programs;
  __atomic_add_fetch(&entry->changes, 1, __ATOMIC_ACQ_REL);
  REAL(sigaction)(signal_number, &ours, NULL);
  if (is_locked)
    lock_release(&changing);
  signals_set_mask(blocked);
  return before;
}

void signal_actions_reset(int signal_number) { install(signal_number, (struct sigaction){0}); }

void signal_actions_in_forked_child(void) {
  actions_owner = process_id();
  lock_release(&changing);
}

/* Returns whether a handler belongs to another sanitizer. UBSan's runtime, which libFuzzer brings,
 * sets its handlers before any constructor runs. They are not the program's, and would only print a
 * crash report of their own. */
static bool is_another_sanitizers(const struct sigaction *action) {
  struct module module;
  return signal_actions_has_handler(action) &&
         modules_find((uintptr_t)action->sa_handler, &module) &&
         is_within((uintptr_t)dlsym(RTLD_DEFAULT, "__sanitizer_set_death_callback"), module.begin,
                   module.end - module.begin);
}

void signal_actions_start(signal_handler *handler) {
  runtime_handler = handler;
  actions_owner = process_id();
  const bool leaves_core = core_dump_is_enabled();
  const int signals[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT,
                         SIGTRAP, SIGQUIT, SIGTERM, SIGINT};
  for (const int *number = signals; number < signals + COUNT_OF(signals); number++) {
    const bool is_handled = signal_actions_handling(*number);
    const bool has_last_work = *number == SIGTERM || *number == SIGINT
                                   ? options.print_stats || options.heap_profile.text[0]
                                   : leaves_core;
    if (!is_handled && !has_last_work && *number != SIGSEGV) /* Guard pages always need SIGSEGV. */
      continue;
    struct sigaction action = {0};
    REAL(sigaction)(*number, NULL, &action);
    is_taken[*number] = true;
    install(*number, is_handled && is_another_sanitizers(&action) ? (struct sigaction){0} : action);
  }
}

static int set_action(int signal_number, const struct sigaction *action,
                      struct sigaction *previous) {
  if (signal_number <= 0 || signal_number >= NSIG || !is_taken[signal_number])
    return REAL(sigaction)(signal_number, action, previous);
  struct sigaction before = signal_actions_get(signal_number), installed;
  /* A child of vfork has its own handlers, and must not change its parent's table. */
  if (process_id() != actions_owner) {
    REAL(sigaction)(signal_number, action, &installed);
    before = installed.sa_sigaction == runtime_handler ? before : installed;
  } else if (action) {
    before = install(signal_number, *action);
  }
  if (previous)
    *previous = before;
  return 0;
}

REPLACE(int, sigaction,
        (int signal_number, const struct sigaction *action, struct sigaction *previous)) {
  return set_action(signal_number, action, previous);
}

#define SIGNAL_FUNCTION(name, flags)                                                               \
  INTERCEPT(sighandler_t, name, (int signal_number, sighandler_t handler)) {                       \
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(flags)}, previous;         \
    if (signal_number <= 0 || signal_number >= NSIG || !is_taken[signal_number] ||                 \
        handler == SIG_ERR)                                                                        \
      return REAL(name)(signal_number, handler);                                                   \
    set_action(signal_number, &action, &previous);                                                 \
    return previous.sa_handler;                                                                    \
  }

SIGNAL_FUNCTION(signal, SA_RESTART)
SIGNAL_FUNCTION(__sysv_signal, SA_RESETHAND | SA_NODEFER)
