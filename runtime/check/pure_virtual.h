/* check/pure_virtual.h: the verdict on a call of a pure virtual function. */
#pragma once
#include "base/compiler.h"

/* Reports the call, and returns only if the report is suppressed. `first` and `second` are the
 * call's first two arguments, one of which is the object. */
void pure_virtual_report(uintptr_t first, uintptr_t second, const struct frame_record *frame);
