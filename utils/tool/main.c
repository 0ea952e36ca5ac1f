/* tool/main.c: the vptrsan command, which hands its arguments to a subcommand. */
#include "common/match.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdio.h>

static const char usage[] =
    "usage: vptrsan COMMAND [ARGS...]\n"
    "\n"
    "  run                Run a program that was never rebuilt on the page-guard allocator.\n"
    "  layouts            Find the classes on whose layout instrumented files disagree.\n"
    "  summary            Merge the reports in JSON logs into distinct bugs.\n"
    "  inspect            Show the heap, the live objects and the leaks of a running program.\n"
    "  describe           Say what lived at an address in a core file.\n"
    "  compile-commands   Make a compile_commands.json fit for clangd and clang-tidy.\n"
    "\n"
    "`vptrsan COMMAND --help` describes a command; `vptrsan --version` prints the version.\n";

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs(usage, stderr);
    return STATUS_ERROR;
  }
  if (match_word(argv[1], "run"))
    return run_main(argv + 2);
  if (match_word(argv[1], "layouts"))
    return layouts_main(argv + 2);
  if (match_word(argv[1], "summary"))
    return summary_main(argv + 2);
  if (match_word(argv[1], "inspect"))
    return inspect_main(argv + 2);
  if (match_word(argv[1], "describe"))
    return describe_main(argv + 2);
  if (match_word(argv[1], "compile-commands"))
    return compile_commands_main(argv + 2);
  if (match_word(argv[1], "-h --help help"))
    fputs(usage, stdout);
  else if (match_word(argv[1], "--version"))
    puts("vptrsan " TOOL_VERSION);
  else
    errx(
        STATUS_ERROR,
        "error: unknown command '%s'; the commands are run, layouts, summary, inspect and describe",
        argv[1]);
  return 0;
}
