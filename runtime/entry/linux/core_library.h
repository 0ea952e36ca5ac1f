/* entry/linux/core_library.h: starts the core library, and lets the heap library take part in its
 * tuning and its exit. Call these at start-up or from a module's constructor; they take no lock. */
#pragma once
#include "base/compiler.h"

/* Reads the options, and ends the process if they are invalid. malloc may call this before any
 * constructor has run. Later calls do nothing. */
void core_start(void) CORE_API(start);

struct core_hooks {
  /* This is called whenever the values of the `auto` options may have changed. */
  void (*on_tuning)(size_t quarantine_bytes, bool is_objects_mode);
  bool (*at_exit)(void); /* This is called at exit, and returns whether it reported leaks. */
};
void core_set_hooks(struct core_hooks hooks) CORE_API(set_hooks);

enum code_kind { CODE_INSTRUMENTED = 1, CODE_FULL_MODE = 2, CODE_UNOPTIMIZED = 4 };
/* Records that a kind of code has been loaded, and tunes the `auto` options to suit. */
void core_note_code(enum code_kind kind) CORE_API(note_code);

/* The heap library sets this at the program's first dlopen. */
extern bool core_has_opened_library CORE_API(core_has_opened_library);

/* Resets the core library's locks in a copy of the process that no fork handler has run in. */
void core_after_fork(void) CORE_API(core_after_fork);
