/* trace/enclosing.h: finds the live call whose frame holds an address, by the unwind tables. */
#pragma once
#include "base/compiler.h"

struct live_call {
  uintptr_t pc;   /* Where it will resume. */
  uintptr_t link; /* Its frame pointer, if it keeps one. */
};

/* Only for this thread's own stack, and while running on it. It takes microseconds. */
bool enclosing_call(uintptr_t address, struct live_call *call) CORE_API(enclosing_call);
