/* report/handover.h: tracks a fault while the program's own signal handler runs. Its state is per
 * thread.
 *
 * The handler may repair the fault, as a garbage collector's write barrier does. Or it may declare
 * a crash, as libFuzzer's does, and then the fault is reported after all. */
#pragma once
#include "base/compiler.h"

struct handover {
  void (*run_handler)(void *context);
  void (*report_crash)(void *context); /* It does not return. */
  void *context;
};

/* Calls `run_handler`, and remembers the fault meanwhile. */
void handover_run(struct handover handover) CORE_API(handover_run);
/* If this thread is inside handover_run, reports that fault and does not return. Otherwise it does
 * nothing. */
void handover_declare_crash(void) CORE_API(handover_declare_crash);
