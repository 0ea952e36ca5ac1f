/* trace/plugins.h: remembers the libraries that the program has opened and closed, so that their
 * frames keep their names. Any thread may call in. A lock guards the changes, and readers take
 * none. */
#pragma once
#include "os/kept_files.h"
#include "os/modules.h"
#include "trace/depot.h"

struct plugin {
  struct module module; /* Its path is the one below. */
  char path[1024];
  uint64_t version; /* The file's version when the library was loaded. */
  /* The file is held open, because a new build may take its path. */
  struct kept_file file;
  bool is_unloaded, is_reserved;
  trace_id unloaded; /* The stack of the dlclose, if it is known. */
};

/* Remembers a library that is loaded now. Only with `holds_file` does a rebuilt file do no harm. */
void plugins_add(const struct module *module, bool holds_file) CORE_API(plugins_add);
/* Finds the remembered libraries that are gone, and keeps their addresses from being used again. A
 * stale pointer into one then always faults, and an old frame names only one library. */
void plugins_sweep(trace_id dlclose_trace) CORE_API(plugins_sweep);
void plugins_after_fork(void);
/* A copy of `process` that has closed its own files calls this, and then reads those of `process`.
 */
void plugins_borrow_files(long process) CORE_API(plugins_borrow_files);

/* Returns the remembered library that holds `address`, or held it last. Returns null if there is
 * none, or if another module has the address now. */
const struct plugin *plugins_find(uintptr_t address) CORE_API(plugins_find);
/* Appends a path at which the library's own build can be read. Returns false if there is none. */
bool plugins_add_readable_path(struct text *out, const struct plugin *plugin);
/* Returns a number that changes whenever a library is found gone. */
unsigned plugins_generation(void);
