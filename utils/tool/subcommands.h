/* tool/subcommands.h: the subcommands of vptrsan. Each takes the null-terminated arguments that
 * follow its name, and returns the exit status. */
#pragma once

enum {
  STATUS_FOUND = 1, /* The subcommand found a bug, or classes that disagree. */
  STATUS_ERROR = 2,
  STATUS_CANNOT_RUN = 126, /* This status and the next mean what they do in a shell. */
  STATUS_NOT_FOUND = 127,
};

int run_main(char **arguments);
int layouts_main(char **arguments);
int summary_main(char **arguments);
int inspect_main(char **arguments);
int describe_main(char **arguments);
int compile_commands_main(char **arguments);
