/* os/debugger.h: hands control to a debugger. */
#pragma once
#include "base/compiler.h"

/* If gdb or lldb is tracing this process, stops in it. gdb's script then selects the frame that
 * will resume at `return_address`. */
void debugger_stop_at(uintptr_t return_address);
