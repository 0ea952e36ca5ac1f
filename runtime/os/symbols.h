/* os/symbols.h: reads and changes what the loader has bound: a module's dynamic symbols, and the
 * references to them. Nothing here allocates. Changes are for start-up, before there are threads.
 */
#pragma once
#include "base/compiler.h"

/* A loaded executable or library. */
typedef struct {
  const char *path;     /* It is empty for the executable. */
  uintptr_t bias;       /* An address in memory minus the same address in the file. */
  const void *segments; /* The loader's table of segments, which only os/ can read. */
  size_t segment_count;
} symbols_module;

/* Calls `visit` for each module, in the order of loading, until it returns true. Returns whether it
 * did. The loader's lock is held meanwhile. */
bool symbols_any_module(bool (*visit)(const symbols_module *module, void *context), void *context);
/* Finds the module that holds `address`. Takes the loader's lock. */
bool symbols_find_module(uintptr_t address, symbols_module *module);
bool symbols_module_holds(const symbols_module *module, uintptr_t address);

/* The address of the function that the module exports as `name`, or 0. */
uintptr_t symbols_find(const symbols_module *module, const char *name);
bool symbols_is_weak(const symbols_module *module, const char *name);
void symbols_for_each_export(const symbols_module *module,
                             void (*visit)(const char *name, uintptr_t address, void *context),
                             void *context);
/* Whether the module uses, and does not define, a name that starts with `prefix`. */
bool symbols_imports(const symbols_module *module, const char *prefix);
/* Whether the module refers to the function other than by calling it through the PLT. */
bool symbols_takes_address(const symbols_module *module, const char *name);

/* Binds the module's own references to `name`, and no other module's, to `target`. */
void symbols_bind(const symbols_module *module, const char *name, uintptr_t target);
/* Makes the module's export of `name`, if it has one, stand for `target`: in later lookups, and in
 * the references that are already bound to it. Calls that bypass the loader are not affected. */
void symbols_redirect(const symbols_module *module, const char *name, uintptr_t target);
