/* os/modules.h: finds the module at an address. A module is the executable or a shared library.
 * These functions take no lock, so a signal handler may call them. */
#pragma once
#include "base/bytes.h"

struct module {
  const char *path; /* It is empty for the executable. */
  uintptr_t bias;   /* An address in memory minus the same address in the file. */
  uintptr_t begin, end;
};

/* Finds the module that holds `address`. Returns false if there is none. */
bool modules_find(uintptr_t address, struct module *found);
enum { SEGMENT_EXECUTABLE = 1, SEGMENT_WRITABLE = 2, SEGMENT_READABLE = 4 };
/* Returns the SEGMENT flags of the module's segment at `address`, or 0 if there is none. */
unsigned modules_segment_flags(uintptr_t address);
static inline bool modules_hold(uintptr_t address) { return modules_segment_flags(address); }
/* Returns whether `address` is executable. That includes code outside any module, such as a JIT
 * compiler's. */
bool modules_is_code(uintptr_t address);

static inline bool modules_is_cxx_library(struct slice path) {
  struct slice file = slice_last(&path, '/');
  return slice_consume(&file, "libstdc++.") || slice_consume(&file, "libc++.") ||
         slice_consume(&file, "libc++abi.");
}
