/* os/linux/elf_symbols.h: gives Linux-only code the raw entries of a module's dynamic symbol table.
 */
#pragma once
#include "os/symbols.h"
#include <elf.h>

/* Calls `visit` with each symbol that defines `name`, of any type. A name has one for each of its
 * versions. It does not allocate. */
void symbols_for_each_definition(const symbols_module *module, const char *name,
                                 void (*visit)(const Elf64_Sym *symbol, void *context),
                                 void *context);

/* Returns the version of `name` that a new program would get from the module, or null if it has
 * none. */
const char *symbols_default_version(const symbols_module *module, const char *name);
