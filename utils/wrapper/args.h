/* wrapper/args.h: turns a wrapper's arguments into clang's. It keeps no state and runs nothing. */
#pragma once
#include "wrapper/flags.h"

/* Appends the arguments for clang to `out`. `in` must have no program name, and its response files
 * must be expanded. With -fvptrsan-print, it appends only the flags that the wrapper adds, and sets
 * `*is_query`. Returns null, or the reason for refusing the command, which the caller frees. */
char *args_rewrite(const struct toolchain *toolchain, const struct list *in, struct list *out,
                   bool *is_query);

/* Does the same for a tool that only reads the source, such as clang-scan-deps or clangd. It
 * appends the flags that change what the preprocessor sees, and no plugin. */
char *args_for_reading(const struct toolchain *toolchain, const struct list *in, struct list *out);
/* Returns "clang" or "clang++" if `compiler` is the path of a wrapper, and otherwise null. */
const char *args_driver_of(const char *compiler);
