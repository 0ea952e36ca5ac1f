/* wrapper/args.h: turns a wrapper's arguments into clang's. Pure: no file, no environment. */
#pragma once
#include "common/list.h"

struct toolchain {
  const char *prefix; /* Holds lib and include. */
  int llvm;           /* The major version. */
};

/* Appends to `out` the arguments for clang. `in` has no program name, and its response files are
 * expanded. Returns null, or why the command is refused, which the caller frees. */
char *args_rewrite(const struct toolchain *toolchain, const struct list *in, struct list *out);
