/* tool/core_file.h: reads a core file, and brings its memory back at the addresses that it had.
 * Each function ends the process with an error that names the cause. */
#pragma once
#include <gelf.h>
#include <stdbool.h>

struct core_mapping { /* A part of a file that the program had mapped. */
  uint64_t begin, end, offset;
  const char *path;
};

struct core_file {
  const char *path;
  int descriptor;
  Elf *elf;
  size_t segment_count, mapping_count;
  struct core_mapping *mappings;
  uintptr_t thread_pointer; /* That of the thread that crashed. */
};

struct core_file core_file_open(const char *path);
/* Returns the address that a dynamic symbol had, in the library whose path holds `library`. Returns
 * 0 if the program had no such library. */
uintptr_t core_file_find_symbol(const struct core_file *core, const char *library,
                                const char *symbol);
/* Maps the program's memory into this process. Returns false, with nothing mapped, if this process
 * uses one of the addresses itself. */
bool core_file_load(const struct core_file *core);
