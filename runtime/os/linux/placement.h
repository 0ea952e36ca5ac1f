/* os/linux/placement.h: starts the program again when the kernel has put its libraries where the
 * runtime's fixed addresses are. */
#pragma once
#include "base/compiler.h"

/* Call this when a fixed range is taken. If that is by chance, and no code of the program's has run
 * yet, it replaces the process with a new start of the program. Otherwise it returns. */
void placement_retry_if_random(uintptr_t address, size_t size);
