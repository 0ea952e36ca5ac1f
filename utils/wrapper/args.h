/* wrapper/args.h: turns a wrapper's arguments into clang's. */
#pragma once
#include "wrapper/flags.h"

/* Appends to `out` the arguments for clang. `in` has no program name, and its response files are
 * expanded. With -fvptrsan-print, it appends only our own flags, and sets `*is_query`.
 * Returns null, or why the command is refused, which the caller frees. */
char *args_rewrite(const struct toolchain *toolchain, const struct list *in, struct list *out,
                   bool *is_query);
