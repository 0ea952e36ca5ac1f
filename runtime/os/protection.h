/* os/protection.h: asks the kernel whether memory can be written. Any thread or signal handler may
 * call it. */
#pragma once
#include "base/compiler.h"

/* Returns whether a write to `address` would succeed. It changes no byte, and costs a system
 * call. */
bool protection_allows_write(uintptr_t address);
