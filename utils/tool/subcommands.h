/* tool/subcommands.h: the subcommands of vptrsan. Each takes the null-terminated arguments that
 * follow its name, and returns the exit status. */
#pragma once

enum {
  STATUS_FOUND = 1, /* What was looked for: a bug, or a disagreement. */
  STATUS_ERROR = 2,
  STATUS_CANNOT_RUN = 126, /* These two are the shell's. */
  STATUS_NOT_FOUND = 127,
};

int run_main(char **arguments);
int layouts_main(char **arguments);
int summary_main(char **arguments);
