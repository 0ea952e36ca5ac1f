/* entry/core/start.c: the core library's start and end. */
#include "entry/core/start.h"
#include "base/options.h"
#include "os/logs.h"
#include "os/output.h"
#include "os/process.h"
#include "report/print.h"
#include "report/report.h"
#include "report/suppressions.h"
#include "vptrsan/vptrsan.h"
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdio.h>

#pragma weak __vptrsan_default_options
#pragma weak __asan_default_options
#pragma weak __lsan_default_options

int __cxa_atexit(void (*function)(void *), void *argument, void *module);

static struct core_hooks hooks;
static unsigned code_kinds;

static void apply(const char *source, const char *pairs, bool is_foreign) {
  TEXT_ON_STACK(error, 512);
  const bool is_good = options_parse(&options, slice_of(pairs), is_foreign, &error);
  if (!is_good && !is_foreign)
    output_die("%s: %s", source, error.data);
  if (!is_good) /* The tool that it was written for may take it. */
    output_notice("%s: %s, so that is ignored", source, error.data);
  /* Each source may name a file of its own, as the two other sanitizers' do. */
  suppressions_load(options.suppressions.text);
  options.suppressions.text[0] = 0;
}

static void read_options(void) {
  options_set_defaults(&options);
  /* To AFL++, only a signal is a crash. */
  options.abort_on_error = process_getenv("__AFL_SHM_ID");
  if (__asan_default_options)
    apply("__asan_default_options", __asan_default_options(), true);
  if (__lsan_default_options)
    apply("__lsan_default_options", __lsan_default_options(), true);
  if (__vptrsan_default_options)
    apply("__vptrsan_default_options", __vptrsan_default_options(), false);
  apply("LSAN_OPTIONS", process_getenv("LSAN_OPTIONS"), true);
  apply("ASAN_OPTIONS", process_getenv("ASAN_OPTIONS"), true);
  apply("VPTRSAN_OPTIONS", process_getenv("VPTRSAN_OPTIONS"), false);
}

static void tune(void) {
  const bool is_light = code_kinds & CODE_INSTRUMENTED && !(code_kinds & CODE_FULL_MODE);
  /* Unoptimised code spends many frames on the C++ library's wrappers. */
  const size_t depth = code_kinds & CODE_UNOPTIMIZED ? 32 : is_light ? 4 : 16;
  depot.depth = options.malloc_context_size == OPTION_AUTO
                    ? depth
                    : min_size(options.malloc_context_size, TRACE_MAX_DEPTH);
  const size_t megabytes = is_light ? 1 : 32;
  if (hooks.on_tuning)
    hooks.on_tuning(
        (options.quarantine_size_mb == OPTION_AUTO ? megabytes : options.quarantine_size_mb) * MB,
        is_light);
}

void core_note_code(enum code_kind kind) {
  core_start();
  code_kinds |= kind;
  tune();
}

void core_set_hooks(struct core_hooks new_hooks) {
  hooks = new_hooks;
  tune();
}

void core_start(void) {
  static bool has_started;
  if (has_started)
    return;
  has_started = true;
  output_start();
  read_options();
  output_set_path(options.log_path.text);
  logs_set_path(LOG_JSON, options.json_path.text);
  suppressions_load_programs_own();
  tune();
  if (options.help) {
    text_add(print_buffer(), "VptrSanitizer's options and their defaults. Set them as "
                             "VPTRSAN_OPTIONS=name=value:name=value.\n");
    options_print_help(print_buffer());
    print_flush();
  }
}

static void at_exit(void *unused) {
  (void)unused;
  report_wait();
  const bool has_leaks = hooks.at_exit && hooks.at_exit();
  if (options.print_unused_suppressions)
    suppressions_print_unused();
  if ((has_leaks || report_has_failed()) && (options.exitcode || options.abort_on_error)) {
    (void)fcloseall(); /* exit's own flush. fflush would wait for a thread that is in fgets. */
    report_die(0);
  }
}

static void in_forked_child(void) {
  threads_after_fork();
  report_after_fork();
}

__attribute__((constructor)) static void construct(void) {
  core_start();
  /* Registered before libc registers the loader's, so it runs after every library's destructors. */
  __cxa_atexit(at_exit, NULL, NULL);
  pthread_atfork(NULL, NULL, in_forked_child);
}
