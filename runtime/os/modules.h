/* os/modules.h: what is mapped at an address. Takes no lock, so a signal handler may ask. */
#pragma once
#include "base/bytes.h"

struct module {
  const char *path; /* Empty for the executable. */
  uintptr_t bias;   /* An address in memory, less its address in the file. */
  uintptr_t begin, end;
};

/* The loaded executable or library that holds `address`. */
bool modules_find(uintptr_t address, struct module *found);
enum { SEGMENT_EXECUTABLE = 1, SEGMENT_WRITABLE = 2, SEGMENT_READABLE = 4 };
/* Returns the SEGMENT flags of the module's segment at `address`, or 0 if there is none. */
unsigned modules_segment_flags(uintptr_t address);
static inline bool modules_hold(uintptr_t address) { return modules_segment_flags(address); }
/* Also knows of code that no module holds, such as a JIT's, if /proc is there. */
bool modules_is_code(uintptr_t address);
