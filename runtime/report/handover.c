/* report/handover.c: tracks a fault while the program's own signal handler runs. */
#include "report/handover.h"
#include "trace/unwind.h"

static THREAD_LOCAL struct running {
  struct handover handover;
  uintptr_t return_address; /* The return address of the running handover_run, or 0. */
} running;

NOINLINE void handover_run(struct handover handover) {
  const struct running outer = running;
  running = (struct running){handover, (uintptr_t)__builtin_return_address(0)};
  handover.run_handler(handover.context);
  running = outer;
}

void handover_declare_crash(void) {
  if (!running.return_address)
    return;
  /* The handler may have left by longjmp, so the stack must show that it is still running. */
  uintptr_t frame;
  volatile size_t depth = 0;
  unwind_by_tables(running.return_address, &frame, 1, &depth);
  if (depth)
    running.handover.report_crash(running.handover.context);
}
