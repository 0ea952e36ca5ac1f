/* os/protection.h: asks the kernel what may be done at an address. */
#pragma once
#include "base/compiler.h"

/* Whether a write there would succeed. It changes no byte, and costs a system call. */
bool protection_allows_write(uintptr_t address);
