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
/* The ELF flags (PF_R and kin) of the module's segment there, or 0. */
unsigned modules_segment_flags(uintptr_t address);
/* Also knows of code that no module holds, such as a JIT's, if /proc is there. */
bool modules_is_code(uintptr_t address);

/* A line of /proc/self/maps. */
struct mapping {
  uintptr_t begin, end;
  bool is_readable, is_writable, is_executable;
  struct slice name;
};
/* Stops when `visit` returns false. Returns false if there is no list to read. */
bool modules_for_each_mapping(bool (*visit)(const struct mapping *mapping, void *context),
                              void *context);
