/* tool/options.c: parses a subcommand's options. */
#include "tool/options.h"

#include "common/match.h"
#include "common/memory.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void refuse(const char *given, const struct tool_option *options) {
  char *valid = memory_format("%s", "");
  for (const struct tool_option *option = options; option->name; option++) {
    char *longer = memory_format("%s%s%s", valid, option->name, option[1].name ? ", " : " and ");
    free(valid);
    valid = longer;
  }
  errx(STATUS_ERROR, "error: unknown option '%s'; the valid %s %s--help", given,
       options->name ? "ones are" : "one is", valid);
}

bool options_next(char ***arguments, const struct tool_option *options, const char *usage) {
  const char *given = **arguments;
  if (!given || given[0] != '-')
    return false;
  ++*arguments;
  if (match_word(given, "--"))
    return false;
  if (match_word(given, "-h --help")) {
    fputs(usage, stdout);
    exit(0);
  }
  for (const struct tool_option *option = options; option->name; option++) {
    const char *rest = match_prefix(given, option->name);
    if (!rest || (*rest && *rest != '='))
      continue;
    if (!*rest && !**arguments)
      errx(STATUS_ERROR, "error: %s needs a value", option->name);
    *option->value = *rest ? rest + 1 : *(*arguments)++;
    return true;
  }
  refuse(given, options);
}

void options_parse(char **arguments, const struct tool_option *options, const char *usage) {
  char **operands = arguments;
  for (bool are_over = false; *arguments;) {
    if (are_over || **arguments != '-')
      *operands++ = *arguments++;
    else
      are_over = !options_next(&arguments, options, usage);
  }
  *operands = NULL;
}

long options_count(const char *what, const char *text, long most) {
  char *end;
  const long number = strtol(text, &end, 10);
  if (*end || number < 1 || number > most)
    errx(STATUS_ERROR, "error: %s must be a whole number from 1 to %ld, not '%s'", what, most,
         text);
  return number;
}
