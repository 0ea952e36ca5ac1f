/* report/report.h: controls what surrounds a report: the report lock, the program's callbacks and
 * the end of the process. Any thread may call these. report/fault.h declares the function that
 * makes a report. */
#pragma once
#include "report/finding.h"

struct report_facts {
  char kind[64];
  uintptr_t pc, bp, sp, address;
  size_t size;
  bool is_write;
};

/* Ends the process as the options say. After a crash, pass its signal, and the process ends by that
 * signal. Otherwise pass 0. */
_Noreturn void report_die(int signal_number) CORE_API(report_die);
/* Returns whether report_die has been called, so that its own abort is not reported. */
bool report_is_dying(void) CORE_API(report_is_dying);
/* Returns whether a fault has been reported and the program has carried on. */
bool report_has_failed(void) CORE_API(report_has_failed);
void report_set_death_callback(void (*callback)(void)) CORE_API(report_set_death_callback);
/* Sets a callback that gets the text of each report once it is printed. Leak reports do not call
 * it. */
void report_set_text_callback(void (*callback)(const char *text))
    CORE_API(report_set_text_callback);
/* Returns the facts of the latest report that was not a leak's. Before the first, they are all
 * zero. */
const struct report_facts *report_latest(void) CORE_API(report_latest);
/* Returns true for its first caller only. libFuzzer's signal handlers call this before they print
 * "deadly signal", so a fault that was handed over to one of them is reported here. */
bool report_acquire_crash_state(void) CORE_API(report_acquire_crash_state);
/* Waits for another thread to finish its report, which the end of the process would cut short. */
void report_wait(void);
/* Works like report_wait, before an abrupt exit. Its caller may hold a lock that the report needs,
 * so the wait ends a few seconds after symbolizer_timeout_s. */
void report_wait_briefly(void) CORE_API(report_wait_briefly);
void report_after_fork(void);
/* Returns whether this thread holds the report lock. */
bool report_is_running(void) CORE_API(report_is_running);
