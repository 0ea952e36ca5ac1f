/* wrapper/flags.h: the clang flags that turn the sanitizer on. They are written nowhere else: the
 * CMake package and the pkg-config files get them from -fvptrsan-print. */
#pragma once
#include "wrapper/command.h"
#include "wrapper/settings.h"

struct toolchain {
  const char *prefix; /* Holds lib and include. */
  int llvm;           /* The major version. */
};

/* Both append to `out`, and end the process if a file that `settings` names cannot be read. */
void flags_for_compile(const struct toolchain *toolchain, const struct settings *settings,
                       const struct command *command, struct list *out);
void flags_for_link(const struct toolchain *toolchain, const struct settings *settings,
                    const struct command *command, struct list *out);
