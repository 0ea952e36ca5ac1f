/* tool/options.c: parses a subcommand's options. */
#include "tool/options.h"

#include "common/match.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

const char *options_next(char ***arguments, const char *name, const char *usage) {
  const char *option = **arguments;
  if (!option || option[0] != '-')
    return NULL;
  ++*arguments;
  if (match_word(option, "--"))
    return NULL;
  if (match_word(option, "-h --help")) {
    fputs(usage, stdout);
    exit(0);
  }
  const char *rest = match_prefix(option, name);
  if (!rest || (*rest && *rest != '='))
    errx(STATUS_ERROR, "error: unknown option '%s'; the valid ones are %s and --help", option,
         name);
  if (*rest)
    return rest + 1;
  if (!**arguments)
    errx(STATUS_ERROR, "error: %s needs a value", name);
  return *(*arguments)++;
}
