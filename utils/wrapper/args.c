/* wrapper/args.c: adds the plugins to a command that compiles, and the runtime to one that links.
 */
#include "wrapper/args.h"

#include "common/match.h"
#include "common/memory.h"
#include "wrapper/command.h"
#include "wrapper/settings.h"

/* libFuzzer brings its own definitions of these, which would win over a shared library's. */
static const char *const fuzzer_hooks[] = {
    "__sanitizer_set_death_callback",   "__sanitizer_install_malloc_and_free_hooks",
    "__sanitizer_acquire_crash_state",  "__sanitizer_purge_allocator",
    "__sanitizer_print_memory_profile",
};

/* Divides `in` into our flags and clang's arguments. */
static char *separate(const struct list *in, struct settings *settings, struct list *rest) {
  bool only_inputs = false;
  for (size_t i = 0; i < in->count; i++) {
    const char *argument = in->items[i];
    if (only_inputs) {
      /* "--" is dropped, since link flags must follow the inputs. */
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
  return NULL;
}

static char *find_conflict(const struct toolchain *toolchain, const struct settings *settings,
                           const struct command *command) {
  if (command->heap_owner && settings->mode == SETTINGS_FULL)
    return memory_format("-fvptrsan=full cannot be combined with -fsanitize=%s, which has its own "
                         "heap; use -fvptrsan=objects",
                         command->heap_owner);
  if (command->heap_owner && settings->asan_compat)
    return memory_format("-fvptrsan-asan-compat cannot be combined with -fsanitize=%s, which has "
                         "its own heap; remove one of them",
                         command->heap_owner);
  if (command->links && command->static_option)
    return memory_format("%s is not supported, because the runtime is a shared library; remove it "
                         "(-static-libstdc++, -static-libgcc and .a files still work)",
                         command->static_option);
  if (command->links && strchr(toolchain->prefix, ':'))
    return memory_format("a run path cannot hold the colon in '%s'; move vptrsan to another folder",
                         toolchain->prefix);
  return NULL;
}

/* A plain -mllvm would also reach the assembler and the linker, which have no such options. */
static void add_pass_option(struct list *out, const char *option, const char *value) {
  list_add(out, "-Xclang");
  list_add(out, "-mllvm");
  list_add(out, "-Xclang");
  list_adopt(out, memory_format("%s%s", option, value));
}

static void add_asan_compat(const struct toolchain *toolchain, struct list *out) {
  add_pass_option(out, "-vptrsan-asan-compat", "");
  /* Makes __has_feature(address_sanitizer) true, and links no runtime. */
  list_add(out, "-fsanitize=kernel-address");
  add_pass_option(out, "-asan-globals=0", "");
  if (toolchain->llvm < 22)
    list_add(out, "-D__SANITIZE_ADDRESS__");
}

static void add_compile_flags(const struct toolchain *toolchain, const struct settings *settings,
                              const struct command *command, struct list *out) {
  const char *prefix = toolchain->prefix;
  bool full = settings->mode != SETTINGS_OBJECTS && !command->heap_owner;
  list_add(out, "--start-no-unused-arguments");
  /* -fplugin loads the pass before its options are parsed, and compiler caches hash its file. */
  list_adopt(out, memory_format("-fplugin=%s/lib/VptrSanitizer.so", prefix));
  list_adopt(out, memory_format("-fpass-plugin=%s/lib/VptrSanitizer.so", prefix));
  list_adopt(out, memory_format("-fplugin=%s/lib/VptrSanitizerFrontend.so", prefix));
  list_add(out, "-fno-discard-value-names");
  list_add(out, "-fno-omit-frame-pointer");
  list_add(out, "-D__SANITIZE_VPTR__");
  list_add(out, "-idirafter");
  list_adopt(out, memory_format("%s/include", prefix));
  if (full) { /* Lifetime markers, even at -O0. */
    list_add(out, "-Xclang");
    list_add(out, "-fsanitize-address-use-after-scope");
  }
  add_pass_option(out, "-vptrsan-mode=", full ? "full" : "objects");
  if (settings->check_members)
    add_pass_option(out, "-vptrsan-check-members", "");
  if (settings->check_casts)
    list_add(out, "-fplugin-arg-vptrsan-casts");
  if (settings->bypass_pools)
    add_pass_option(out, "-vptrsan-bypass-pools", "");
  for (size_t i = 0; i < settings->ignorelists.count; i++)
    add_pass_option(out, "-vptrsan-ignorelist=", settings->ignorelists.items[i]);
  if (settings->asan_compat)
    add_asan_compat(toolchain, out);
  list_add(out, "--end-no-unused-arguments");
}

/* -Xlinker keeps commas, and is not subject to an earlier -x as a bare path would be. */
static void add_linker_path(struct list *out, const char *prefix, const char *path) {
  list_add(out, "-Xlinker");
  list_adopt(out, memory_format("%s/%s", prefix, path));
}

static void add_link_flags(const struct toolchain *toolchain, const struct command *command,
                           struct list *out) {
  list_add(out, "--start-no-unused-arguments");
  list_add(out, "-Wl,--push-state,--no-as-needed,-Bdynamic");
  if (!command->heap_owner)
    add_linker_path(out, toolchain->prefix, "lib/libvptrsan_heap.so");
  add_linker_path(out, toolchain->prefix, "lib/libvptrsan_core.so");
  list_add(out, "-Wl,--pop-state,-rpath");
  add_linker_path(out, toolchain->prefix, "lib");
  if (command->fuzzer)
    for (size_t i = 0; i < sizeof fuzzer_hooks / sizeof *fuzzer_hooks; i++)
      list_adopt(out, memory_format("-Wl,--wrap=%s", fuzzer_hooks[i]));
  list_add(out, "--end-no-unused-arguments");
}

static char *assemble(const struct toolchain *toolchain, const struct settings *settings,
                      const struct list *arguments, struct list *out) {
  struct command command = command_read(arguments);
  char *error = find_conflict(toolchain, settings, &command);
  if (error)
    return error;
  if (command.compiles)
    add_compile_flags(toolchain, settings, &command, out);
  for (size_t i = 0; i <= arguments->count; i++) {
    /* After the user's libraries, so that a program's own malloc wins. */
    if (command.links && i == command.runtime_position)
      add_link_flags(toolchain, &command, out);
    if (i < arguments->count)
      list_add(out, arguments->items[i]);
  }
  return NULL;
}

char *args_rewrite(const struct toolchain *toolchain, const struct list *in, struct list *out) {
  if (in->count && match_prefix(in->items[0], "-cc1")) { /* Not a driver command. */
    for (size_t i = 0; i < in->count; i++)
      list_add(out, in->items[i]);
    return NULL;
  }
  struct settings settings = {0};
  struct list arguments = {0};
  char *error = separate(in, &settings, &arguments);
  if (!error)
    error = assemble(toolchain, &settings, &arguments, out);
  list_free(&arguments);
  list_free(&settings.ignorelists);
  return error;
}
