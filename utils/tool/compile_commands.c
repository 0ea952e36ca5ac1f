/* tool/compile_commands.c: `vptrsan compile-commands`, which makes a compilation database fit for
 * clangd and clang-tidy. They read a command but never run its compiler. */
#include "common/memory.h"
#include "common/prefix.h"
#include "tool/log.h"
#include "tool/options.h"
#include "tool/print.h"
#include "tool/subcommands.h"
#include "wrapper/args.h"
#include "wrapper/response.h"
#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char usage[] = "usage: vptrsan compile-commands PATH\n"
                            "\n"
                            "Rewrites a compile_commands.json for clangd and clang-tidy. PATH is "
                            "that file, or its folder.\n"
                            "Each command of a wrapper becomes one of clang, with vptrsan's header "
                            "and macros, and without\n"
                            "the -fvptrsan flags. Other commands stay as they are.\n";

/* Returns what is wrong with the entry's flags, or null. */
static char *rewrite(json_t *entry, const struct toolchain *toolchain) {
  struct list words = {0}, out = {0};
  const json_t *word;
  size_t i;
  json_array_foreach(json_object_get(entry, "arguments"), i, word)
      list_add(&words, json_is_string(word) ? json_string_value(word) : "");
  if (!words.count)
    response_split(log_text(entry, "command"), &words);
  /* A launcher, such as ccache, may come first. */
  const size_t at = words.count > 1 && args_driver_of(words.items[1]);
  char *error = NULL;
  if (words.count && args_driver_of(words.items[at])) {
    list_adopt(&out, memory_format(TOOL_LLVM_BIN "/%s", args_driver_of(words.items[at])));
    error = args_for_reading(toolchain,
                             &(struct list){words.items + at + 1, words.count - at - 1, 0}, &out);
    json_t *arguments = memory_require(json_array());
    for (i = 0; i < out.count; i++)
      json_array_append_new(arguments, json_string_nocheck(out.items[i]));
    json_object_set_new(entry, "arguments", arguments);
    json_object_del(entry, "command");
  }
  list_free(&words);
  list_free(&out);
  return error;
}

static _Noreturn void refuse(const char *path, const char *reason) {
  print_escaped(stderr, "vptrsan: error: %s: %s\n", path, reason);
  exit(STATUS_ERROR);
}

int compile_commands_main(char **arguments) {
  options_parse(arguments, (struct tool_option[]){{0}}, usage);
  if (!arguments[0] || arguments[1])
    errx(STATUS_ERROR,
         "error: compile-commands needs one path; see vptrsan compile-commands --help");
  struct stat status;
  const bool is_folder = stat(arguments[0], &status) == 0 && S_ISDIR(status.st_mode);
  char *path = memory_format("%s%s", arguments[0], is_folder ? "/compile_commands.json" : "");
  json_error_t problem;
  json_t *entries = json_load_file(path, 0, &problem), *entry;
  if (!json_is_array(entries))
    refuse(path, entries ? "a compilation database must be a list" : problem.text);
  char *prefix = prefix_find();
  size_t i;
  json_array_foreach(entries, i, entry) {
    const char *error = rewrite(entry, &(struct toolchain){prefix, TOOL_LLVM});
    if (error)
      refuse(path, error);
  }
  /* The old file stays whole until the new one is. */
  char *draft = memory_format("%s.new", path);
  if (json_dump_file(entries, draft, JSON_INDENT(2)) != 0 || rename(draft, path) != 0)
    err(STATUS_ERROR, "error: cannot write '%s'", draft);
  free(draft);
  free(prefix);
  free(path);
  json_decref(entries);
  return 0;
}
