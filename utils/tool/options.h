/* tool/options.h: parses the options that come before a subcommand's operands. */
#pragma once

/* Returns the value of the next `name VALUE` or `name=VALUE`, and moves `*arguments` past it.
 * Returns null when only operands are left. On --help, it prints `usage` and ends the process. Any
 * other option ends the process with an error. */
const char *options_next(char ***arguments, const char *name, const char *usage);
