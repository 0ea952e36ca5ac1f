/* os/linux/stop_signal.h: shares STOP_SIGNAL between glibc, the stopping of threads and the
 * requests of `vptrsan inspect`. They are told apart by the signal's si_code. */
#pragma once
#include <signal.h>

/* A listener runs with all signals blocked. */
typedef void stop_signal_listener(siginfo_t *info, void *context);

/* Installs the handler, which from then on passes the signals with this si_code to `listener`. */
void stop_signal_set_listener(int code, stop_signal_listener *listener);
/* Installs the handler again, in case glibc has replaced it. */
void stop_signal_install(void);
