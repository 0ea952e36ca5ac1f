/* check/crash.h: the verdict on a fault that the processor raised: an access to one of the heap's
 * guard pages, or an ordinary crash. A signal handler calls these, so they do not allocate. */
#pragma once
#include "report/fault.h"

/* Returns the facts of a fault at `address`, for the functions below. `context` is the third
 * argument of the signal handler, and `frame` is the handler's frame. */
struct fault crash_fault(int signal_number, uintptr_t address, const void *context,
                         const struct frame_record *frame);

/* Returns whether the heap has made `address` inaccessible in order to catch an overflow or a use
 * after free. */
bool crash_is_in_guard_page(uintptr_t address);

/* These two diagnose the fault and report it. They return only if the report is suppressed. The
 * second may change `context`, so that the reported stack starts in the right function. */
void crash_report_guard_page(struct fault fault);
void crash_report(struct fault *fault, void *context);
