/* report/handover.h: a fault that is in the hands of the program's signal handler.
 *
 * The handler may repair the fault, as a collector's write barrier does. Or it may declare a crash,
 * as libFuzzer's does, and then the fault gets its report after all. */
#pragma once
#include "base/compiler.h"

struct handover {
  void (*run_handler)(void *context);
  void (*report_crash)(void *context); /* Does not return. */
  void *context;
};

void handover_run(struct handover handover) CORE_API(handover_run);
/* Reports the fault whose handler this thread is in. Returns if it is in none. */
void handover_declare_crash(void) CORE_API(handover_declare_crash);
