/* wrapper/args.h: turns a wrapper's arguments into clang's. It keeps no state and runs nothing. */
#pragma once
#include "wrapper/flags.h"

/* Appends the arguments for clang to `out`. `in` must have no program name, and its response files
 * must be expanded. With -fvptrsan-print, it appends only the flags that the wrapper adds, and sets
 * `*is_query`. Returns null, or the reason for refusing the command, which the caller frees. */
char *args_rewrite(const struct toolchain *toolchain, const struct list *in, struct list *out,
                   bool *is_query);
