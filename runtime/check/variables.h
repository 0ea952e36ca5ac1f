/* check/variables.h: guards the global and thread-local variables of the modules in full mode, and
 * reports those that two modules define. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* The module's constructor and destructor call these. `frame` is that of the entry point. */
void variables_add_module(const struct vptrsan_module *module, const struct frame_record *frame);
void variables_remove_module(const struct vptrsan_module *module);

/* A thread calls these as it starts and ends, for the redzones of its own variables. */
void variables_begin_thread(void);
void variables_end_thread(void);
/* Returns whether `address` is in the redzone of one of the calling thread's variables. */
bool variables_thread_has_redzone(uintptr_t address);
