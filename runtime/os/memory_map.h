/* os/memory_map.h: lists the memory mappings of this process, in the order of their addresses.
 * It reads files, so it is slow. It takes no lock and does not allocate, so a signal handler may
 * call it. */
#pragma once
#include "base/bytes.h"

struct mapping {
  uintptr_t begin, end;
  struct slice name; /* The system's name for it. It lasts only as long as the visit. */
  bool is_readable, is_writable, is_executable;
  bool is_file;
  bool is_main_stack;
  bool is_device; /* Reading the memory may have side effects. */
};

/* Calls `visit` for each mapping, until it returns false. Returns null, or why there is no list. */
const char *memory_map_for_each(bool (*visit)(const struct mapping *mapping, void *context),
                                void *context);

/* Facts about a mapping that take the kernel much longer to find. */
struct mapping_use {
  uintptr_t begin, end;
  bool is_shared; /* It is shared with other processes, and it is or could become writable. */
  bool is_sealed; /* The program has written to it, and it is now not writable. */
};

/* Calls `visit` for each mapping that is not a device's. If there is no list, it does nothing. */
void memory_map_for_each_use(void (*visit)(const struct mapping_use *use, void *context),
                             void *context);
