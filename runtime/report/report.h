/* report/report.h: what happens around a report: the lock, the callbacks and the process's end. */
#pragma once
#include "report/finding.h"

struct report_facts {
  enum kind kind;
  uintptr_t pc, address;
  size_t size;
  bool is_write;
};

/* Ends the process as the options say. A crash passes its signal, and ends by it. */
_Noreturn void report_die(int signal_number) CORE_API(report_die);
/* Whether anything has been reported without halting. */
bool report_has_failed(void) CORE_API(report_has_failed);
void report_set_death_callback(void (*callback)(void)) CORE_API(report_set_death_callback);
/* It gets the text of each report other than a leak's, once that is printed. */
void report_set_text_callback(void (*callback)(const char *text))
    CORE_API(report_set_text_callback);
/* The latest such report. Before the first, all is zero. */
const struct report_facts *report_latest(void) CORE_API(report_latest);
/* True for the first caller only. libFuzzer's signal handlers ask this before they say "deadly
 * signal", so a fault that was handed to one is reported here. */
bool report_acquire_crash_state(void) CORE_API(report_acquire_crash_state);
/* Lets another thread finish its report, which the end of the process would cut short. */
void report_wait(void);
/* The same for an abrupt end. Its caller may hold a lock that the report needs, so the wait ends a
 * little after symbolizer_timeout_s. */
void report_wait_briefly(void) CORE_API(report_wait_briefly);
void report_after_fork(void);
/* Whether this thread holds the report lock. */
bool report_is_running(void) CORE_API(report_is_running);
