/* os/signals.h: controls how signals reach the calling thread. These bypass libc, so the runtime's
 * own interceptors never see them. They cannot fail. */
#pragma once
#include "base/compiler.h"
#include <signal.h>

/* A mask is a set of signals, with this bit for each. */
#define SIGNAL_BIT(signal_number) ((uint64_t)1 << ((signal_number) - 1))
/* A thread raises these itself. If they are blocked, a fault ends the process with no report. */
#define SIGNALS_OF_FAULTS                                                                          \
  (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |            \
   SIGNAL_BIT(SIGABRT))

/* Blocks exactly the signals in `mask`. Returns the mask that was in force. */
uint64_t signals_set_mask(uint64_t mask);
/* Blocks the signals in `mask` in addition to the present ones. Returns the mask that was in force.
 */
uint64_t signals_block(uint64_t mask);

struct signal_stack {
  void *begin;
  int flags;
  size_t size;
};

/* Makes handlers run on the current stack, and returns the setting for signals_restore_stack.
 * Call it after switching to a stack of the runtime's. The thread may have come from its signal
 * stack, and the kernel would then think that stack free and put a handler over its live frames. */
struct signal_stack signals_disable_stack(void);
void signals_restore_stack(struct signal_stack saved);

/* Runs `work`, and abandons it at its first bad access to memory. It replaces the whole process's
 * fault handlers meanwhile, so all other threads must be stopped. */
void signals_run_until_fault(void (*work)(void *context), void *context);
