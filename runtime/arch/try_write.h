/* arch/try_write.h: tries a write that may fault. It works only while the handler of SIGSEGV and
 * SIGBUS sends a fault between these two functions on to the second. */
#pragma once
#include "base/compiler.h"

/* Writes the byte at `address` atomically, with the value that it has, and returns true. */
bool try_write(uintptr_t address) CORE_API(try_write);
/* Returns false to the caller of try_write. */
bool try_write_failed(void) CORE_API(try_write_failed);
