/* entry/linux/exit.c: lets another thread finish its report before the process ends abruptly. The
 * report would otherwise be cut short, and the exit status would hide it. */
#include "entry/linux/intercept.h"
#include "report/report.h"

INTERCEPT(void, _exit, (int status)) {
  report_wait_briefly();
  REAL(_exit)(status);
}

INTERCEPT(void, _Exit, (int status)) {
  report_wait_briefly();
  REAL(_Exit)(status);
}
