/* entry/linux/signal_masks.c: intercepts the calls that block signals.
 *
 * Servers often block every signal in their worker threads. If SIGSEGV were blocked, the kernel
 * would end the process at a guard page without a report. So with guard pages on, SIGSEGV stays
 * unblocked. */
#include "base/options.h"
#include "check/access.h"
#include "entry/linux/intercept.h"
#include "os/protection.h"
#include "os/signals.h"
#include <signal.h>

#define MASK_FUNCTION(name)                                                                        \
  INTERCEPT(int, name, (int how, const sigset_t *set, sigset_t *previous)) {                       \
    const struct caller caller = {THIS_FRAME(), #name};                                            \
    access_read(set, set ? sizeof(uint64_t) : 0, caller);                                          \
    access_write(previous, previous ? sizeof(uint64_t) : 0, NULL, caller);                         \
    protection_note_new_mask();                                                                    \
    if (!options.guard || !set || how == SIG_UNBLOCK)                                              \
      return REAL(name)(how, set, previous);                                                       \
    /* The kernel's signals are all in the first word. */                                          \
    const sigset_t others = {{word_at((uintptr_t)set) & ~SIGNAL_BIT(SIGSEGV)}};                    \
    return REAL(name)(how, &others, previous);                                                     \
  }

MASK_FUNCTION(sigprocmask)
MASK_FUNCTION(pthread_sigmask)
