/* wrapper/flags.c: builds the clang flags that turn the sanitizer on. Each flag is one word
 * wherever clang allows it, because build tools drop repeated words and sort the rest. */
#include "wrapper/flags.h"

#include "common/memory.h"
#include "wrapper/inputs.h"
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Adds an option for the pass. It goes through -Xclang, because a plain -mllvm would also reach the
 * assembler and the linker, which would reject the option. */
static void add_pass_option(struct list *out, const char *option, const char *value) {
  list_add(out, "-Xclang=-mllvm");
  list_adopt(out, memory_format("-Xclang=%s%s", option, value));
}

/* Adds the flags that load the plugins, and appends to `inputs` the plugins that affect the
 * generated code. */
static void add_plugins(const char *prefix, struct list *inputs, struct list *out) {
  /* These two flags stop the wrong compiler. GCC prints the error in the specs file, which clang
   * ignores, and the version plugin stops a clang of another version. */
  list_adopt(out, memory_format("-specs=%s/lib/vptrsan.specs", prefix));
  list_adopt(out, memory_format("-fplugin=%s/lib/VptrSanitizerVersion.so", prefix));
  list_adopt(inputs, memory_format("%s/lib/VptrSanitizer.so", prefix));
  list_adopt(inputs, memory_format("%s/lib/VptrSanitizerFrontend.so", prefix));
  /* The pass needs -fplugin as well as -fpass-plugin: -fplugin loads it before its options are
   * parsed, and makes compiler caches hash its file. */
  for (size_t i = 0; i < inputs->count; i++)
    list_adopt(out, memory_format("-fplugin=%s", inputs->items[i]));
  list_adopt(out, memory_format("-fpass-plugin=%s", inputs->items[0]));
}

static void add_ignorelists(const struct list *files, struct list *inputs, struct list *out) {
  for (size_t i = 0; i < files->count; i++) {
    add_pass_option(out, "-vptrsan-ignorelist=", files->items[i]);
    list_add(inputs, files->items[i]);
  }
  if (files->count) /* This flag only makes a compiler cache notice a changed list. */
    list_adopt(out, memory_format("-fplugin-arg-vptrsan-lists=%016lx", inputs_digest(files)));
}

void flags_for_reading(const struct toolchain *toolchain, const struct settings *settings,
                       struct list *out) {
  list_add(out, "-D__SANITIZE_VPTR__");
  list_adopt(out, memory_format("-idirafter%s/include", toolchain->prefix));
  /* This flag makes __has_feature(address_sanitizer) true without linking ASan's runtime. */
  if (settings->asan_compat)
    list_add(out, "-fsanitize=kernel-address");
  if (settings->asan_compat && toolchain->llvm < 22)
    list_add(out, "-D__SANITIZE_ADDRESS__");
}

void flags_for_compile(const struct toolchain *toolchain, const struct settings *settings,
                       const struct command *command, struct list *out) {
  struct list inputs = {0};
  list_add(out, "--start-no-unused-arguments");
  add_plugins(toolchain->prefix, &inputs, out);
  list_add(out, "-fno-discard-value-names");
  list_add(out, "-fno-omit-frame-pointer");
  /* The check of an index can keep a loop from being vectorized as its pragma asks. */
  list_add(out, "-Wno-pass-failed");
  /* The size shows a delete through a base whose destructor is trivial. Later versions pass it
   * unasked. */
  if (toolchain->llvm < 19)
    list_add(out, "-fsized-deallocation");
  flags_for_reading(toolchain, settings, out);
  if (settings->mode == SETTINGS_OBJECTS || command->heap_owner)
    add_pass_option(out, "-vptrsan-mode=", "objects");
  else /* Full mode needs lifetime markers, which clang otherwise omits at -O0. */
    list_add(out, "-Xclang=-fsanitize-address-use-after-scope");
  /* Keep __has_feature(leak_sanitizer) true, although the link flags turn LeakSanitizer off. */
  if (command->asks_for_leak_check)
    list_add(out, "-Xclang=-fsanitize=leak");
  if (settings->check_members)
    add_pass_option(out, "-vptrsan-check-members", "");
  if (settings->check_casts)
    list_add(out, "-fplugin-arg-vptrsan-casts");
  if (settings->check_recycled) {
    list_add(out, "-fplugin-arg-vptrsan-recycled");
    add_pass_option(out, "-vptrsan-check-recycled", "");
  }
  if (settings->check_pointer_pairs)
    add_pass_option(out, "-vptrsan-check-pointer-pairs", "");
  if (settings->bypass_pools)
    add_pass_option(out, "-vptrsan-bypass-pools", "");
  add_ignorelists(&settings->ignorelists, &inputs, out);
  if (settings->asan_compat) {
    add_pass_option(out, "-vptrsan-asan-compat", "");
    add_pass_option(out, "-asan-globals=0", "");
  }
  /* Ask the front end for edge coverage directly, because the driver's flag would link a second
   * runtime. */
  if (settings->afl_folder) {
    list_add(out, "-Xclang=-fsanitize-coverage-type=3");
    list_add(out, "-Xclang=-fsanitize-coverage-trace-pc-guard");
  }
  inputs_declare(&inputs, command->preprocesses, out);
  list_add(out, "--end-no-unused-arguments");
  list_free(&inputs);
}

/* Passes a path straight to the linker, because an earlier -x would apply to a bare path. It
 * prefers -Wl, which build tools understand, unless the path has a comma at which -Wl would split
 * it. */
static void add_linker_path(struct list *out, const char *option, const char *folder,
                            const char *name) {
  const char *prefix = strchr(folder, ',') ? "--for-linker=" : "-Wl,";
  list_adopt(out, memory_format("%s%s%s/%s", prefix, option, folder, name));
}

static void add_afl_runtime(const char *prefix, const char *folder, const struct command *command,
                            struct list *out) {
  char *runtime = memory_format("%s/afl-compiler-rt.o", folder);
  if (access(runtime, R_OK) != 0)
    err(1, "error: install afl++, or name its folder with -fvptrsan-afl=FOLDER: cannot read '%s'",
        runtime);
  free(runtime);
  add_linker_path(out, "", folder, "afl-compiler-rt.o");
  add_linker_path(out, "--dynamic-list=", folder, "dynamic_list.txt");
  /* The linker takes this archive's main only if the program has none. */
  add_linker_path(out, "", folder, "libAFLDriver.a");
  if (!command->heap_owner)
    add_linker_path(out, "", prefix, "lib/vptrsan_afl.o");
}

void flags_for_link(const struct toolchain *toolchain, const struct settings *settings,
                    const struct command *command, struct list *out) {
  list_add(out, "--start-no-unused-arguments");
  if (settings->afl_folder && !command->shared)
    add_afl_runtime(toolchain->prefix, settings->afl_folder, command, out);
  list_add(out, "-Wl,--push-state,--no-as-needed,-Bdynamic");
  if (!command->heap_owner)
    add_linker_path(out, "", toolchain->prefix, "lib/libvptrsan_heap.so");
  add_linker_path(out, "", toolchain->prefix, "lib/libvptrsan_core.so");
  list_add(out, "-Wl,--pop-state");
  add_linker_path(out, "-rpath=", toolchain->prefix, "lib");
  /* libFuzzer and the other sanitizers define these functions in the executable, which overrides a
   * shared library. --wrap sends the program's calls to our runtime anyway. */
  list_add(out, "-Wl,--wrap=__sanitizer_set_death_callback,--wrap=__sanitizer_set_report_fd,"
                "--wrap=__sanitizer_set_report_path");
  if (!command->heap_owner) {
    list_add(out, "-Wl,--wrap=__sanitizer_install_malloc_and_free_hooks,"
                  "--wrap=__sanitizer_acquire_crash_state");
    /* The runtime's operator new throws through this function, so make a static C++ library include
     * it. Skip that where the link may be of a C library, which would be left with an undefined
     * name: with -shared, and in printed flags. */
    if (!command->shared && (!settings->print || command->static_cxx_library))
      list_add(out, "-Wl,--undefined=_ZSt17__throw_bad_allocv");
    /* Leave LeakSanitizer out: it would take over the heap, and the runtime has its own leak
     * check. */
    list_add(out, "-fno-sanitize=leak");
  }
  list_add(out, "--end-no-unused-arguments");
}
