/* entry/linux/core_library.h: the core library's start and end, as the heap library sees them. */
#pragma once
#include "base/compiler.h"

/* Reads the options. malloc may get here before any constructor; later calls do nothing. */
void core_start(void) CORE_API(start);

struct core_hooks {
  /* When the `auto` options, or the kinds of code, may have changed. */
  void (*on_tuning)(size_t quarantine_bytes, bool is_objects_mode);
  bool (*at_exit)(void); /* Returns whether it has reported anything. */
};
void core_set_hooks(struct core_hooks hooks) CORE_API(set_hooks);

enum code_kind { CODE_INSTRUMENTED = 1, CODE_FULL_MODE = 2, CODE_UNOPTIMIZED = 4 };
/* Tunes the `auto` options to the kinds of code that have been loaded. */
void core_note_code(enum code_kind kind) CORE_API(note_code);
