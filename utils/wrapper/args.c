/* wrapper/args.c: adds the plugins to a compile command, and the runtime to a link command. */
#include "wrapper/args.h"

#include "common/match.h"
#include "common/memory.h"
#include "wrapper/replace_asan.h"

/* Applies the -fvptrsan flags in `in` to `settings`, and appends all other arguments to `rest`.
 * Returns null, or an error message that the caller frees. */
static char *separate(const struct list *in, struct settings *settings, struct list *rest) {
  bool only_inputs = false;
  for (size_t i = 0; i < in->count; i++) {
    const char *argument = in->items[i];
    if (only_inputs) {
      /* The wrapper drops "--", because it must put link flags after the inputs. An input that
       * looks like an option gets "./" in front instead. */
      bool like_option = argument[0] == '-' && argument[1];
      list_adopt(rest, memory_format("%s%s", like_option ? "./" : "", argument));
    } else if (strcmp(argument, "--") == 0) {
      only_inputs = true;
    } else if (settings_claims(argument)) {
      char *error = settings_apply(settings, argument);
      if (error)
        return error;
    } else {
      list_add(rest, argument);
      if (command_takes_value(argument) && i + 1 < in->count)
        list_add(rest, in->items[++i]);
    }
  }
  if (settings->replaces_asan)
    replace_asan(rest, settings);
  return NULL;
}

static char *find_conflict(const struct toolchain *toolchain, const struct settings *settings,
                           const struct command *command) {
  if (command->heap_owner && settings->mode == SETTINGS_FULL)
    return memory_format("-fvptrsan=full cannot be combined with -fsanitize=%s, which has its own "
                         "heap; use -fvptrsan=objects",
                         command->heap_owner);
  if (command->heap_owner && (settings->asan_compat || settings->bypass_pools))
    return memory_format("-fvptrsan-%s cannot be combined with -fsanitize=%s, which has its own "
                         "heap; remove one of them",
                         settings->asan_compat ? "asan-compat" : "bypass-pools",
                         command->heap_owner);
  const char *full_check = settings->check_recycled        ? "recycled"
                           : settings->check_pointer_pairs ? "pointer-pairs"
                                                           : NULL;
  if (full_check && command->heap_owner)
    return memory_format("-fvptrsan-check=%s needs full mode, which cannot be combined with "
                         "-fsanitize=%s; remove one of them",
                         full_check, command->heap_owner);
  if (full_check && settings->mode == SETTINGS_OBJECTS)
    return memory_format("-fvptrsan-check=%s needs full mode; remove -fvptrsan=objects",
                         full_check);
  if (command->links && command->static_option)
    return memory_format("%s is not supported, because the runtime is a shared library; remove it "
                         "(-static-libstdc++, -static-libgcc and .a files still work)",
                         command->static_option);
  if (command->compiles && command->has_relative_vtables)
    return memory_format("-fexperimental-relative-c++-abi-vtables is not supported, because the "
                         "runtime reads vtables as the Itanium ABI lays them out; remove it");
  if ((command->compiles || command->links) && strpbrk(toolchain->prefix, ":;"))
    return memory_format("a path list cannot hold the colon or semicolon in '%s'; move vptrsan to "
                         "another folder",
                         toolchain->prefix);
  return NULL;
}

/* Moves a static C++ library to the end of a libFuzzer link. Clang puts that library ahead of every
 * input, so its operator new would land in the executable and override the runtime's. */
static void move_cxx_library_last(const struct command *command, struct list *out) {
  if (!command->links || !command->fuzzes || command->shared || command->heap_owner ||
      !command->static_cxx_library)
    return;
  list_add(out, "-nostdlib++");
  list_adopt(out, memory_format("-Wl,--push-state,-Bstatic,-l%s,--pop-state",
                                command->static_cxx_library));
}

static char *assemble(const struct toolchain *toolchain, const struct settings *settings,
                      const struct list *arguments, struct list *out) {
  struct command command = command_read(arguments);
  if (settings->print) {
    command.compiles = settings->print == SETTINGS_PRINT_COMPILE;
    command.links = settings->print == SETTINGS_PRINT_LINK;
    command.preprocesses = false;
  }
  char *error = find_conflict(toolchain, settings, &command);
  if (error)
    return error;
  if (command.compiles)
    flags_for_compile(toolchain, settings, &command, out);
  const size_t count = settings->print ? 0 : arguments->count;
  /* The runtime goes after the user's libraries, so that a program's own malloc or operator new is
   * the one that gets linked. */
  const size_t position = settings->print ? 0 : command.runtime_position;
  for (size_t i = 0; i <= count; i++) {
    if (command.links && i == position)
      flags_for_link(toolchain, settings, &command, out);
    if (i < count)
      list_add(out, arguments->items[i]);
  }
  /* Clang obeys the last of two opposite flags, so repeat ours after the user's. */
  for (size_t i = 0; command.compiles && i < count; i++)
    if (match_word(arguments->items[i], "-fdiscard-value-names"))
      list_add(out, "-fno-discard-value-names");
  /* Repeat this link flag at the end, because the runtime's flags may stand before the user's
   * -fsanitize=leak. */
  if (command.links && command.asks_for_leak_check && !command.heap_owner && position < count)
    list_add(out, "-fno-sanitize=leak");
  /* AFL++'s driver replaces libFuzzer, as it does with AFL++'s own compilers. */
  if (settings->afl_folder && (command.compiles || command.links))
    list_add(out, "-fno-sanitize=fuzzer,fuzzer-no-link");
  else
    move_cxx_library_last(&command, out);
  return NULL;
}

char *args_rewrite(const struct toolchain *toolchain, const struct list *in, struct list *out,
                   bool *is_query) {
  *is_query = false;
  /* A -cc1 command passes through unchanged. */
  if (in->count && match_prefix(in->items[0], "-cc1")) {
    for (size_t i = 0; i < in->count; i++)
      list_add(out, in->items[i]);
    return NULL;
  }
  struct settings settings = {0};
  struct list arguments = {0};
  char *error = separate(in, &settings, &arguments);
  if (!error)
    error = assemble(toolchain, &settings, &arguments, out);
  *is_query = settings.print;
  list_free(&arguments);
  list_free(&settings.ignorelists);
  return error;
}

char *args_for_reading(const struct toolchain *toolchain, const struct list *in, struct list *out) {
  struct settings settings = {0};
  struct list arguments = {0};
  char *error = separate(in, &settings, &arguments);
  flags_for_reading(toolchain, &settings, out);
  for (size_t i = 0; i < arguments.count; i++)
    list_add(out, arguments.items[i]);
  list_free(&arguments);
  list_free(&settings.ignorelists);
  return error;
}

const char *args_driver_of(const char *compiler) {
  const char *driver = match_prefix(basename(compiler), "vptrsan-");
  return driver && match_word(driver, "clang clang++") ? driver : NULL;
}
