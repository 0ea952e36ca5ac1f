/* os/c_library.h: facts that only the C library has. These keep no state. */
#pragma once
#include "base/compiler.h"

/* Returns an address inside the C library, by which its module can be recognised. */
uintptr_t c_library_address(void);
/* Returns the name that the program was started with. */
const char *c_library_program_name(void);
/* Returns whether the C library has this version, such as "2.36", or a later one. */
bool c_library_is_at_least(const char *version);
