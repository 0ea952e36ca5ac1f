/* entry/linux/signals.c: the runtime's handler of fault signals, which sees each fault before the
 * program does. A fault on a guard page is reported. Any other goes to the program's handler, or is
 * reported as a crash if the program has none. */
#include "entry/linux/signals.h"
#include "check/crash.h"
#include "entry/linux/ownership.h"
#include "entry/linux/signal_actions.h"
#include "os/core_dump.h"
#include "os/output.h"
#include "os/process.h"
#include "os/protection.h"
#include "report/handover.h"
#include "report/report.h"
#include "stats/statistics.h"

/* The last fault that was passed to the program's handler. A test framework's handler raises the
 * signal again, and the report then needs the address of the original fault. */
static THREAD_LOCAL struct {
  uintptr_t pc, address;
} forwarded;

/* A signal on its way to the program's handler or to a report. */
struct delivery {
  struct fault fault;
  struct sigaction action;
  siginfo_t *info;
  void *context;
};

static void run_handler(void *context) {
  const struct delivery *delivery = context;
  if (delivery->action.sa_flags & SA_RESETHAND)
    signal_actions_reset(delivery->fault.signal_number);
  delivery->action.sa_sigaction(delivery->fault.signal_number, delivery->info, delivery->context);
}

static void report_delivery(void *context) {
  struct delivery *delivery = context;
  crash_report(&delivery->fault, delivery->context);
}

/* Returns whether the program has raised the signal in order to stop at an error of its own. */
static bool is_own_abort(int signal_number, const siginfo_t *info) {
  return (signal_number == SIGABRT || signal_number == SIGTRAP) && info->si_pid == process_id() &&
         !report_is_running() && !report_is_dying() &&
         (signal_number == SIGTRAP || options.handle_abort != OPTION_AUTO ||
          !output_is_under_death_test());
}

static _Noreturn void end_by(int signal_number) {
  if (signal_number == SIGTERM || signal_number == SIGINT) {
    statistics_finish();
  } else {
    if (!report_is_running()) /* A handler that gives up may raise the signal again in a report. */
      handover_declare_crash();
    report_wait_briefly();
    core_dump_prepare();
  }
  process_die_by(signal_number);
}

static void on_signal(int signal_number, siginfo_t *info, void *context) {
  const option_handling handling = signal_actions_handling(signal_number);
  /* A signal that came from kill, raise or a terminal is no fault, and has no address. */
  const bool was_sent = info->si_code <= 0 || !signal_actions_is_fault(signal_number);
  if (!was_sent && protection_recover(context))
    return;
  const bool is_deliberate = was_sent && is_own_abort(signal_number, info);
  struct delivery delivery = {crash_fault(signal_number,
                                          was_sent ? forwarded.address : (uintptr_t)info->si_addr,
                                          context, THIS_FRAME()),
                              signal_actions_get(signal_number), info, context};
  struct fault *fault = &delivery.fault;
  if (!was_sent)
    report_check_for_own_fault();
  if (!was_sent && signal_number == SIGSEGV && crash_is_in_guard_page(fault->address))
    crash_report_guard_page(*fault);
  if (signal_actions_has_handler(&delivery.action) &&
      ((was_sent && !is_deliberate) || handling != HANDLE_ALWAYS)) {
    forwarded.pc = was_sent ? 0 : fault->interrupted_pc;
    forwarded.address = fault->address;
    if (signal_number == SIGABRT) /* If the handler returns, abort ends the process unseen. */
      core_dump_prepare();
    return was_sent || !handling
               ? run_handler(&delivery)
               : handover_run((struct handover){run_handler, report_delivery, &delivery});
  }
  if (was_sent && delivery.action.sa_handler == SIG_IGN)
    return;
  if (handling && (!was_sent || is_deliberate || forwarded.pc == fault->interrupted_pc))
    report_delivery(&delivery);
  end_by(signal_number);
}

void signals_start(void) {
  signal_actions_start(on_signal);
  if (signal_actions_handling(SIGBUS) && ownership_is_ours("sigaction") &&
      ownership_is_ours("sigprocmask") && ownership_is_ours("pthread_sigmask"))
    protection_rely_on_handler();
}
