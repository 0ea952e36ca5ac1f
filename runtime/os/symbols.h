/* os/symbols.h: reads and changes a module's dynamic symbols, and the references that the loader
 * has bound to them. Nothing here allocates. Make changes only at start-up, before there are other
 * threads. */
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
/* Finds the module that holds `address`. It takes the loader's lock. */
bool symbols_find_module(uintptr_t address, symbols_module *module);
bool symbols_module_holds(const symbols_module *module, uintptr_t address);

/* Returns the address of the function that the module exports as `name`, or 0. */
uintptr_t symbols_find(const symbols_module *module, const char *name);
/* Returns the size of the variable that the module exports at `address`, or 0. */
size_t symbols_size_of_variable(const symbols_module *module, uintptr_t address);
bool symbols_is_weak(const symbols_module *module, const char *name);
void symbols_for_each_export(const symbols_module *module,
                             void (*visit)(const char *name, uintptr_t address, void *context),
                             void *context);
/* Returns whether the module uses, and does not define, a name that starts with `prefix`. */
bool symbols_imports(const symbols_module *module, const char *prefix);
/* Returns whether the module refers to the function in any way other than a call through the
 * PLT. */
bool symbols_takes_address(const symbols_module *module, const char *name);

/* Returns the name of a function that the module reaches through the loader and for which
 * `is_wanted` returns true, or null. */
const char *symbols_find_reference(const symbols_module *module,
                                   bool (*is_wanted)(const char *name, const void *context),
                                   const void *context);

/* Binds the module's own references to `name`, and no other module's, to `target`. */
void symbols_bind(const symbols_module *module, const char *name, uintptr_t target);
/* Redirects the module's export of `name`, if it has one, to `target`. This affects later lookups
 * and the references that are already bound to it, but not calls that bypass the loader. */
void symbols_redirect(const symbols_module *module, const char *name, uintptr_t target);
