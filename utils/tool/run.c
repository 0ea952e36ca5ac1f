/* tool/run.c: `vptrsan run`, which execs a program with the heap library preloaded. */
#include "common/memory.h"
#include "tool/options.h"
#include "tool/preload.h"
#include "tool/program.h"
#include "tool/subcommands.h"
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_OPTIONS "guard=1:detect_leaks=0"

static const char usage[] =
    "usage: vptrsan run [--options NAME=VALUE:...] PROGRAM [ARGS...]\n"
    "\n"
    "Runs PROGRAM, which need not be rebuilt, and its children on the page-guard allocator.\n"
    "It must be a dynamically linked program that is not setuid, or a script for one.\n"
    "\n"
    "Later options win: first " DEFAULT_OPTIONS ", then VPTRSAN_OPTIONS, then --options.\n"
    "`--options help=1` lists them.\n"
    "\n"
    "The exit status is PROGRAM's, or 126 if it is refused, or 127 if it is not found.\n";

/* Returns `list` with a colon and `more` appended. It takes ownership of `list`. */
static char *extend(char *list, const char *more) {
  if (!more || !*more)
    return list;
  char *longer = memory_format("%s:%s", list, more);
  free(list);
  return longer;
}

/* Sets an environment variable, and frees `value`. */
static void publish(const char *variable, char *value) {
  if (setenv(variable, value, 1) != 0)
    err(STATUS_ERROR, "error: cannot set %s", variable);
  free(value);
}

int run_main(char **arguments) {
  char *options = extend(memory_format(DEFAULT_OPTIONS), getenv("VPTRSAN_OPTIONS"));
  const char *more;
  while (options_next(&arguments, (struct tool_option[]){{"--options", &more}, {0}}, usage))
    options = extend(options, more);
  publish("VPTRSAN_OPTIONS", options);
  if (!*arguments)
    errx(STATUS_ERROR, "error: run needs a program; see vptrsan run --help");

  char *path = program_find(*arguments);
  program_require_preloadable(path);
  publish("LD_PRELOAD", extend(preload_heap_library(), getenv("LD_PRELOAD")));
  execvp(path, arguments); /* Unlike execv, execvp runs a script with no #! line in the shell. */
  err(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "error: cannot run '%s'", path);
}
