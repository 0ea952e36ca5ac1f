/* wrapper/flags.h: supplies the clang flags that turn the sanitizer on. This is their only source:
 * the CMake package and the pkg-config files get them through -fvptrsan-print. */
#pragma once
#include "wrapper/command.h"
#include "wrapper/settings.h"

struct toolchain {
  const char *prefix; /* The folder that holds lib/ and include/. */
  int llvm;           /* LLVM's major version. */
};

/* Both functions append flags to `out`. They end the process if a file that `settings` names cannot
 * be read. */
void flags_for_compile(const struct toolchain *toolchain, const struct settings *settings,
                       const struct command *command, struct list *out);
void flags_for_link(const struct toolchain *toolchain, const struct settings *settings,
                    const struct command *command, struct list *out);
/* Appends the part of the compile flags that changes what the preprocessor sees. */
void flags_for_reading(const struct toolchain *toolchain, const struct settings *settings,
                       struct list *out);
