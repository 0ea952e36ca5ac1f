/* tool/options.h: parses a subcommand's options. On --help, these functions print `usage` and end
 * the process. An unknown option ends the process with an error. */
#pragma once
#include <stdbool.h>

struct tool_option {
  const char *name;   /* As in "--format". A list of options ends with a null name. */
  const char **value; /* It receives the value of `name VALUE` or `name=VALUE`. */
};

/* Takes the next option, and moves `*arguments` past it. Returns false at the first operand. */
bool options_next(char ***arguments, const struct tool_option *options, const char *usage);
/* Takes the options before, between and after the operands, and leaves only the operands. */
void options_parse(char **arguments, const struct tool_option *options, const char *usage);
/* Returns the number that `text` spells. Ends the process, naming `what`, unless that is a whole
 * number from 1 to `most`. */
long options_count(const char *what, const char *text, long most);
