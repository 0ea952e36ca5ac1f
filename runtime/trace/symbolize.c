/* trace/symbolize.c: turns addresses into functions and lines. */
#include "trace/symbolize.h"
#include "base/options.h"
#include "os/files.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include "os/process.h"
#include "trace/plugins.h"
#include <errno.h>

enum { CACHE_BITS = 14 };
#define ANSWER_BYTES (64 * MB)

static struct child symbolizer;
static bool has_failed;
static struct memory {
  struct answer {
    uintptr_t pc, offset;
    struct slice text;
  } cache[1 << CACHE_BITS];
  char answers[ANSWER_BYTES];
} *memory;
static size_t answers_used;
static unsigned known_generation; /* The answers date from this generation of the plugins. */

static bool is_program(const char *path) { return path && files_is_executable(path); }

static const char *find_symbolizer(struct text *found) {
  if (options.external_symbolizer_path.text[0])
    return options.external_symbolizer_path.text;
  const char *chosen = process_getenv("ASAN_SYMBOLIZER_PATH");
  if (is_program(chosen))
    return chosen;
  if (is_program(VPTRSAN_SYMBOLIZER))
    return VPTRSAN_SYMBOLIZER;
  for (struct slice folders = slice_of(process_getenv("PATH")); folders.size; found->size = 0) {
    text_add_raw(found, slice_next(&folders, ':'));
    text_add(found, "/llvm-symbolizer");
    if (is_program(found->data))
      return found->data;
  }
  return NULL;
}

static void give_up(const char *why) {
  process_stop(&symbolizer);
  has_failed = true;
  const char *const chosen = options.external_symbolizer_path.text;
  output_notice("%s %s, so frames are module+offset. Install Debian's llvm package, or set "
                "external_symbolizer_path to an llvm-symbolizer.",
                chosen[0] ? chosen : "llvm-symbolizer", why);
}

struct exchange {
  const char *const *arguments;
  struct slice question;
  struct text *answer;
  int spawn_error;
  bool is_answered;
};

static void ask_child(struct child *child, struct exchange *exchange) {
  const int timeout_ms = (int)min_size(options.symbolizer_timeout_s * 1000, INT32_MAX);
  exchange->spawn_error = child->pid ? 0 : process_spawn(child, exchange->arguments);
  exchange->is_answered = !exchange->spawn_error &&
                          process_ask(child, exchange->question, exchange->answer, timeout_ms);
}

static void ask_new_child(void *exchange) {
  struct child child = {0};
  ask_child(&child, exchange);
  process_stop(&child);
}

static bool get_answer(struct slice question, struct text *answer) {
  TEXT_ON_STACK(found, OPTION_PATH_MAX);
  if (symbolizer.pid && !kept_files_is_open(symbolizer.socket))
    process_stop(&symbolizer);
  const char *const arguments[] = {symbolizer.pid ? NULL : find_symbolizer(&found),
                                   "--no-debuginfod", "--inlines", "--demangle", NULL};
  if (!symbolizer.pid && !is_program(arguments[0])) {
    give_up("was not found");
    return false;
  }
  struct exchange exchange = {arguments, question, answer, 0, false};
  ask_child(&symbolizer, &exchange);
  /* The process has no descriptor for a lasting symbolizer, so a helper starts one for this
   * question alone. */
  if (exchange.spawn_error == -EMFILE)
    process_run_in_helper(ask_new_child, &exchange);
  if (!exchange.is_answered)
    give_up(exchange.spawn_error ? "could not be started"
                                 : "died, or did not answer within symbolizer_timeout_s");
  return exchange.is_answered;
}

static struct slice ask(const struct location *where, const struct plugin *plugin) {
  if (has_failed)
    return (struct slice){0};
  pages_reserve_once((void **)&memory, sizeof *memory, "symbols");
  struct answer *cached = &memory->cache[where->pc * HASH_MULTIPLIER >> (64 - CACHE_BITS)];
  if (cached->pc == where->pc && cached->offset == where->module_offset)
    return cached->text;

  TEXT_ON_STACK(path, OPTION_PATH_MAX);
  if (!plugin)
    text_add_raw(&path, where->module);
  if ((plugin && !plugins_add_readable_path(&path, plugin)) ||
      slice_contains(text_slice(&path), "\n"))
    return (struct slice){0};
  const char quote = slice_contains(text_slice(&path), "\"") ? '\'' : '"';
  TEXT_ON_STACK(question, OPTION_PATH_MAX + 64);
  text_add(&question, "CODE %c", quote);
  text_add_raw(&question, text_slice(&path));
  text_add(&question, "%c 0x%zx\n", quote, where->module_offset);
  struct text answer = {memory->answers + answers_used, 0, ANSWER_BYTES - answers_used};
  if (!get_answer(text_slice(&question), &answer))
    return (struct slice){0};
  answers_used += answer.size;
  *cached = (struct answer){where->pc, where->module_offset, text_slice(&answer)};
  return cached->text;
}

struct symbols symbolize(uintptr_t pc) { return symbolize_if(options.symbolize, pc); }

struct symbols symbolize_if(bool wants_names, uintptr_t pc) {
  struct symbols symbols = {.location.pc = pc};
  const struct plugin *plugin = plugins_find(pc);
  struct module module = plugin ? plugin->module : (struct module){0};
  if (plugin || modules_find(pc, &module)) {
    symbols.location.module = slice_of(module.path[0] ? module.path : process_executable());
    symbols.location.module_offset = pc - module.bias;
    if (wants_names)
      symbols.rest = ask(&symbols.location, plugin);
  }
  if (!slice_trim(symbols.rest).size)
    symbols.rest = slice_of("??\n");
  return symbols;
}

static struct slice if_known(struct slice text) {
  return slice_is(text, "??") ? slice_of("") : text;
}

/* An answer consists of pairs of lines: a function's name, and then FILE:LINE:COLUMN. */
bool symbolize_next(struct symbols *symbols) {
  struct location *location = &symbols->location;
  if (!slice_trim(symbols->rest).size)
    return false;
  location->function = if_known(slice_next(&symbols->rest, '\n'));
  slice_consume(&location->function, "__interceptor_");
  struct slice place = slice_next(&symbols->rest, '\n');
  if (!slice_to_number(slice_last(&place, ':'), 10, &location->column))
    location->column = 0;
  if (!slice_to_number(slice_last(&place, ':'), 10, &location->line))
    location->line = 0;
  location->file = if_known(place);
  return true;
}

struct slice symbolize_function(uintptr_t pc) {
  struct symbols symbols = symbolize(pc);
  while (symbolize_next(&symbols)) {
  }
  return symbols.location.function;
}

bool symbolize_is_code(uintptr_t pc) {
  return modules_is_code(pc) || (!modules_hold(pc) && plugins_find(pc));
}

/* The child remembers each file by its path, which a new build of a plugin may have taken. */
void symbolize_begin(void) {
  const unsigned generation = plugins_generation();
  if (generation == known_generation && answers_used < ANSWER_BYTES / 2)
    return;
  known_generation = generation;
  process_stop(&symbolizer);
  if (answers_used)
    pages_clear((uintptr_t)memory, sizeof memory->cache + answers_used);
  answers_used = 0;
}

void symbolize_finish(void) {
  if (!symbolizer.is_detached)
    process_stop(&symbolizer);
}

void symbolize_after_fork(void) {
  kept_files_close(&symbolizer.socket);
  symbolizer = (struct child){0};
}
