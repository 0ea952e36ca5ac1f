/* os/debugger.h: hands control to a debugger. */
#pragma once
#include "base/compiler.h"

/* Whether gdb or lldb is tracing this thread. Under another tracer, such as strace, a stop would be
 * fatal. */
bool debugger_is_attached(void);
/* gdb's script then selects the frame that will resume at `return_address`. */
void debugger_stop_at(uintptr_t return_address);
