/* tool/options.h: walks the options that lead a subcommand's arguments. */
#pragma once

/* Returns the value of the next `name VALUE` or `name=VALUE`, and moves `*arguments` past it.
 * Returns null when only operands are left. Ends the process, with `usage`, on --help, and with an
 * error on any other option. */
const char *options_next(char ***arguments, const char *name, const char *usage);
