/* os/debugger.h: hands control to a debugger. */
#pragma once
#include "base/compiler.h"

/* Returns whether gdb or lldb is tracing this thread. Other tracers, such as strace, do not count,
 * because a breakpoint would kill the process under them. */
bool debugger_is_attached(void);
/* Stops at a breakpoint. vptrsan's gdb script then selects the frame that will resume at
 * `return_address`. Call it only if a debugger is attached. */
void debugger_stop_at(uintptr_t return_address);
