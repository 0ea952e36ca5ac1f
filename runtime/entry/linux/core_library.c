/* entry/linux/core_library.c: starts the core library, and sets the exit status when the process
 * ends. */
#include "entry/linux/core_library.h"
#include "base/options.h"
#include "entry/linux/option_sources.h"
#include "objects/event_cache.h"
#include "os/logs.h"
#include "os/output.h"
#include "report/print.h"
#include "report/report.h"
#include "report/suppressions.h"
#include "shadow/instrumented.h"
#include "trace/plugins.h"
#include <pthread.h>
#include <stdio.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*function)(void *), void *module);

static struct core_hooks hooks;
static unsigned code_kinds;
bool core_has_opened_library;

/* Chooses the values of the `auto` options. They are smaller if all instrumented code is in objects
 * mode. */
static void tune(void) {
  const bool is_objects_mode = code_kinds & CODE_INSTRUMENTED && !(code_kinds & CODE_FULL_MODE);
  /* Unoptimised code needs deeper stacks, because the C++ library's wrappers are not inlined. */
  const size_t depth = code_kinds & CODE_UNOPTIMIZED ? 32 : is_objects_mode ? 4 : 16;
  /* Users' leak suppressions are written for the 30 frames that LeakSanitizer records. */
  depot.depth = options.malloc_context_size == OPTION_AUTO
                    ? max_size(depth, suppressions_have_leak_rule() ? 30 : 0)
                    : min_size(options.malloc_context_size, TRACE_MAX_DEPTH);
  /* A suppression may name any frame of an object's history. */
  depot.shortens_locals =
      options.malloc_context_size == OPTION_AUTO && !suppressions_have_history_rule();
  depot.object_depth = depot.shortens_locals && !(code_kinds & CODE_UNOPTIMIZED)
                           ? min_size(depot.depth, 7)
                           : depot.depth;
  event_cache_empty();
  const size_t megabytes = is_objects_mode ? 1 : 32;
  if (hooks.on_tuning)
    hooks.on_tuning(
        (options.quarantine_size_mb == OPTION_AUTO ? megabytes : options.quarantine_size_mb) * MB,
        is_objects_mode);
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
  /* Without a shadow, inline code reads this byte as every object's flags. Calls then pass and rely
   * on the tombstone, while destructions take the slow path to the registry. */
  __vptrsan_checks.flags = VPTRSAN_SHADOW_FLAGS;
  output_start();
  option_sources_read();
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
  /* The hook also prints statistics, so it runs even if its leak check is off. */
  options.detect_leaks &= options.leak_check_at_exit;
  const bool has_leaks = hooks.at_exit && hooks.at_exit();
  report_wait(); /* Another thread may have begun a report during the leak check. */
  if (options.print_unused_suppressions)
    suppressions_print_unused();
  if ((has_leaks || report_has_failed()) && (options.exitcode || options.abort_on_error)) {
    (void)fcloseall(); /* This flushes as exit does. fflush would wait for a thread in fgets. */
    report_die(0);
  }
}

static void at_quick_exit_wait(void *unused) {
  (void)unused;
  report_wait_briefly();
}

void core_after_fork(void) {
  plugins_after_fork();
  output_after_fork();
  threads_after_fork();
  instrumented_after_fork();
  report_after_fork();
}

__attribute__((constructor)) static void construct(void) {
  core_start();
  /* This handler is registered before libc registers the loader's, so it runs after every library's
   * destructors. */
  __cxa_atexit(at_exit, NULL, NULL);
  __cxa_at_quick_exit(at_quick_exit_wait, NULL);
  pthread_atfork(NULL, NULL, core_after_fork);
}
