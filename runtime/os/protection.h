/* os/protection.h: finds out whether memory can be written. Any thread or signal handler may call
 * in. */
#pragma once
#include "base/compiler.h"

/* Returns whether a write to `address` would succeed. It changes no byte. It costs a system call,
 * unless protection_is_cheap holds. */
bool protection_allows_write(uintptr_t address);
/* Returns whether this thread can simply try the write, because it would survive a fault. */
bool protection_is_cheap(void);

/* Call this once the runtime's handler is sure to see every SIGSEGV and SIGBUS first, and every
 * change of a thread's signal mask is announced by the next function. */
void protection_rely_on_handler(void) CORE_API(protection_rely_on_handler);
void protection_note_new_mask(void) CORE_API(protection_note_new_mask);
/* The handler calls this first. Returns true if the fault was that of a trial, which then goes on
 * when the handler returns. */
bool protection_recover(void *context) CORE_API(protection_recover);
