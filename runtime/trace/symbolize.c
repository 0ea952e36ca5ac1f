/* trace/symbolize.c: turns addresses into functions and lines. */
#include "trace/symbolize.h"
#include "base/options.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include "os/process.h"
#include "os/syscall.h"
#include <unistd.h>

enum { CACHED_ANSWERS = 4096 };
#define ANSWER_BYTES (64 * MB)

static struct child symbolizer;
static bool has_failed;
static struct memory {
  struct answer {
    uintptr_t pc;
    struct slice text;
  } cache[CACHED_ANSWERS];
  char answers[ANSWER_BYTES];
} *memory;
static size_t answers_used;

static bool is_program(const char *path) { return path && SYSCALL(SYS_access, path, X_OK) == 0; }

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

static bool start_symbolizer(void) {
  TEXT_ON_STACK(found, OPTION_PATH_MAX);
  const char *const arguments[] = {find_symbolizer(&found), "--no-debuginfod", "--inlines",
                                   "--demangle", NULL};
  if (!is_program(arguments[0]))
    give_up("was not found");
  else if (!process_spawn(&symbolizer, arguments))
    give_up("could not be started");
  return !has_failed;
}

static struct slice ask(const struct location *where) {
  if (has_failed || slice_contains(where->module, "\n") || (!symbolizer.pid && !start_symbolizer()))
    return (struct slice){0};
  pages_reserve_once((void **)&memory, sizeof *memory, "symbols");
  struct answer *cached = &memory->cache[where->pc * HASH_MULTIPLIER >> 52];
  if (cached->pc == where->pc)
    return cached->text;

  const char quote = slice_contains(where->module, "\"") ? '\'' : '"';
  TEXT_ON_STACK(question, OPTION_PATH_MAX + 64);
  text_add(&question, "CODE %c", quote);
  text_add_raw(&question, where->module);
  text_add(&question, "%c 0x%zx\n", quote, where->module_offset);
  struct text answer = {memory->answers + answers_used, 0, ANSWER_BYTES - answers_used};
  const int timeout_ms = (int)min_size(options.symbolizer_timeout_s * 1000, INT32_MAX);
  if (!process_ask(&symbolizer, text_slice(&question), &answer, timeout_ms)) {
    give_up("died, or did not answer within symbolizer_timeout_s");
    return (struct slice){0};
  }
  answers_used += answer.size;
  *cached = (struct answer){where->pc, text_slice(&answer)};
  return cached->text;
}

struct symbols symbolize(uintptr_t pc) { return symbolize_if(options.symbolize, pc); }

struct symbols symbolize_if(bool wants_names, uintptr_t pc) {
  struct symbols symbols = {.location.pc = pc};
  struct module module;
  if (modules_find(pc, &module)) {
    symbols.location.module = slice_of(module.path[0] ? module.path : process_executable());
    symbols.location.module_offset = pc - module.bias;
    if (wants_names)
      symbols.rest = ask(&symbols.location);
  }
  if (!slice_trim(symbols.rest).size)
    symbols.rest = slice_of("??\n");
  return symbols;
}

static struct slice if_known(struct slice text) {
  return slice_is(text, "??") ? slice_of("") : text;
}

/* An answer is pairs of lines: a function, then FILE:LINE:COLUMN. */
bool symbolize_next(struct symbols *symbols) {
  struct location *location = &symbols->location;
  if (!slice_trim(symbols->rest).size)
    return false;
  location->function = if_known(slice_next(&symbols->rest, '\n'));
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

void symbolize_finish(void) {
  process_stop(&symbolizer);
  if (answers_used)
    pages_clear((uintptr_t)memory, sizeof memory->cache + answers_used);
  answers_used = 0;
}
