/* entry/linux/signal_actions.h: keeps the runtime's handler installed for the fault signals, and
 * records the actions that the program asks for. sigaction and signal show the program its own
 * actions.
 *
 * Any thread may call in, and so may a signal handler. Readers take no lock. */
#pragma once
#include "base/options.h"
#include <signal.h>

typedef void signal_handler(int signal_number, siginfo_t *info, void *context);

/* Installs `handler` for SIGSEGV, and for each other signal that is to be reported, or before which
 * the runtime has statistics to write or a core file to prepare. Call it once, at start-up. */
void signal_actions_start(signal_handler *handler);
void signal_actions_in_forked_child(void);

/* Returns what the options say about reporting this signal. It is never OPTION_AUTO. */
option_handling signal_actions_handling(int signal_number);
/* Returns the action that the program has set for the signal. */
struct sigaction signal_actions_get(int signal_number);
/* Restores the program's action to the default, as SA_RESETHAND demands. */
void signal_actions_reset(int signal_number);

static inline bool signal_actions_has_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Returns whether the processor raises the signal for an instruction. */
static inline bool signal_actions_is_fault(int signal_number) {
  return signal_number == SIGSEGV || signal_number == SIGBUS || signal_number == SIGILL ||
         signal_number == SIGFPE || signal_number == SIGTRAP;
}
