/* report/print.c: prints findings for people. Triage tools parse the first two lines, the frames
 * and the summary, so those keep AddressSanitizer's shapes. */
#include "report/print.h"
#include "base/options.h"
#include "os/files.h"
#include "os/output.h"
#include "os/process.h"
#include "report/blame.h"
#include "report/shorten.h"
#include "report/source.h"

#pragma weak __vptrsan_report_error_summary

#define RED "\033[1;31m"
#define BLUE "\033[1;34m"
#define MAGENTA "\033[1;35m"
#define GREEN "\033[1;32m"
#define BOLD "\033[1m"
#define PLAIN "\033[0m"

/* A folded report aims at lines of this width, and shortens template arguments beyond this length.
 */
enum { COLUMNS = 120, LONGEST_ARGUMENTS = 24 };

static char buffer[256 * KB];
static struct text out = {buffer, 0, sizeof buffer};
static char transcript_buffer[64 * KB];
static struct text transcript = {transcript_buffer, 0, sizeof transcript_buffer};
static bool is_transcribing;

const char *print_transcript(void) { return transcript.data; }

struct text *print_buffer(void) {
  if (out.size > sizeof buffer / 2)
    print_flush();
  return &out;
}

void print_flush(void) {
  if (out.size)
    output_write(text_slice(&out));
  if (is_transcribing)
    text_add_raw(&transcript, text_slice(&out));
  out.size = 0;
}

void print_discard(void) {
  out.size = 0;
  is_transcribing = false;
}

static void color(const char *code) {
  if (options.color == WHEN_ALWAYS || (options.color == WHEN_AUTO && output_is_terminal()))
    text_add_raw(&out, slice_of(code));
}

static bool is_folded(void) {
  return options.fold_frames == WHEN_ALWAYS ||
         (options.fold_frames == WHEN_AUTO && options.report_style != STYLE_ASAN &&
          output_is_terminal());
}

void print_text(struct slice text) {
  if (is_folded())
    shorten_templates(print_buffer(), text, LONGEST_ARGUMENTS);
  else
    text_add_raw(print_buffer(), text);
}

void print_plain(void) { color(PLAIN); }

const char *print_tool_name(void) {
  return options.report_style == STYLE_ASAN ? "AddressSanitizer" : "VptrSanitizer";
}

void print_error_start(const char *tool) {
  color(RED);
  text_add(&out, "==%ld==ERROR: %s: ", process_id(), tool);
}

static struct slice stripped(struct slice path) {
  for (struct slice rest = path; rest.size; rest.data++, rest.size--)
    if (slice_consume(&rest, options.strip_path_prefix.text))
      return rest;
  return path;
}

void print_place(struct text *to, const struct location *where) {
  if (where->file.size) {
    text_add(to, "%.*s", SLICE_ARGS(stripped(where->file)));
    if (where->line)
      text_add(to, where->column ? ":%lu:%lu" : ":%lu", where->line, where->column);
  } else if (where->module.size) {
    text_add(to, "(%.*s+0x%zx)", SLICE_ARGS(stripped(where->module)), where->module_offset);
  } else {
    text_add(to, "(<unknown module>)");
  }
}

/* A path under the current folder is printed from there. */
static void print_short_place(struct text *to, struct location where) {
  TEXT_ON_STACK(folder, OPTION_PATH_MAX);
  files_add_current_folder(&folder);
  text_add(&folder, "/");
  if (folder.size > 2)
    slice_consume(&where.file, folder.data);
  print_place(to, &where);
}

static void print_short_frame(unsigned number, const struct location *where) {
  enum { LEAST_ROOM = 40 };
  TEXT_ON_STACK(place, OPTION_PATH_MAX);
  print_short_place(&place, *where);
  const size_t start = print_buffer()->size;
  text_add(&out, "    #%u %s", number, where->function.size ? "in " : "");
  const size_t used = out.size - start + 1 + place.size;
  shorten_function(&out, where->function,
                   used < COLUMNS - LEAST_ROOM ? COLUMNS - used : LEAST_ROOM);
  text_add(&out, "%s%s\n", where->function.size ? " " : "", place.data);
}

/* A run of the standard library's frames. It is named by its last, which the program has called. */
struct run {
  unsigned first, count;
  struct slice function;
};

static void print_run(struct run *run) {
  enum { ROOM = 70 };
  if (!run->count)
    return;
  text_add(print_buffer(), run->count == 1 ? "    #%u " : "    #%u-%u ", run->first,
           run->first + run->count - 1);
  text_add(&out, run->function.size ? "in " : "");
  shorten_function(&out, run->function, ROOM);
  text_add(&out, "%s(standard library)\n", run->function.size ? " " : "");
  run->count = 0;
}

void print_stack(const uintptr_t *frames, size_t depth) {
  const bool folds = is_folded();
  unsigned number = 0;
  struct run run = {0};
  /* A recorded stack may continue with garbage after code that keeps no frame pointer. */
  for (size_t i = 0; i < depth && (i == 0 || symbolize_is_code(frames[i] - 1)); i++)
    for (struct symbols s = symbolize(frames[i] - 1); symbolize_next(&s); number++)
      if (!folds) {
        text_add(print_buffer(), "    #%u 0x%zx ", number, s.location.pc);
        if (s.location.function.size)
          text_add(&out, "in %.*s ", SLICE_ARGS(s.location.function));
        print_place(&out, &s.location);
        text_add(&out, "\n");
      } else if (blame_is_standard(&s.location)) {
        run = (struct run){run.count ? run.first : number, run.count + 1, s.location.function};
      } else {
        print_run(&run);
        print_short_frame(number, &s.location);
      }
  /* A run at the end has only started the program or the thread, unless it is all that there is. */
  if (!run.first)
    print_run(&run);
  text_add(&out, number ? "\n" : "    (stacks are not recorded)\n\n");
}

static void print_source(const struct location *where) {
  TEXT_ON_STACK(line, SOURCE_MAX_LINE + 2);
  source_add_lines(&line, where, where->line, where->line);
  if (line.size <= 1)
    return;
  text_add(&out, "%5lu | ", where->line);
  text_add_raw(&out, text_slice(&line));
  if (where->column && where->column < line.size) {
    text_add(&out, "%5s | ", "");
    for (size_t i = 0; i + 1 < where->column; i++)
      if ((line.data[i] & 0xc0) != 0x80) /* Indent by one column for each UTF-8 character. */
        text_add(&out, "%c", line.data[i] == '\t' ? '\t' : ' ');
    color(GREEN);
    text_add(&out, "^");
    color(PLAIN);
    text_add(&out, "\n");
  }
  text_add(&out, "\n");
}

static void print_header(const struct finding *f) {
  const struct fault *fault = f->fault;
  print_error_start(print_tool_name());
  text_add(&out, "%s on %saddress 0x%012zx at pc 0x%012zx", finding_printed_kind(f),
           f->kind > KIND_STACK_OVERFLOW ? "unknown " : "", fault->address, f->frames[0] - 1);
  color(PLAIN);
  text_add(&out, "\n");
  color(BLUE);
  if (fault->size)
    text_add(&out, "%s of size %zu at 0x%012zx thread ", fault->is_write ? "WRITE" : "READ",
             fault->size, fault->access);
  else
    text_add(&out, "In thread ");
  threads_describe(&out, threads_number());
  color(PLAIN);
  text_add(&out, "\n");
  color(BOLD);
  print_text(f->sentence);
  color(PLAIN);
  text_add(&out, "\n");
}

void print_sections(const struct finding *f) {
  for (const struct section *section = f->sections; section < f->sections + f->section_count;
       section++) {
    if (section->trace)
      color(MAGENTA);
    print_text((struct slice){section->text.data, section->text.size - 1});
    if (section->trace)
      color(PLAIN);
    text_add(&out, "\n");
    if (section->trace)
      print_stack(section->trace->frames, section->trace->depth);
    else
      text_add(&out, "\n");
  }
}

static void print_thread_origins(const struct finding *f) {
  uint32_t threads[1 + FINDING_MAX_SECTIONS] = {threads_number()};
  size_t count = 1;
  for (size_t i = 0; i < f->section_count; i++)
    if (f->sections[i].trace)
      threads[count++] = f->sections[i].trace->thread;
  for (size_t i = 0; i < count; i++) {
    const struct trace *creation = depot_get(threads_creation_trace(threads[i]));
    for (size_t earlier = 0; earlier < i; earlier++)
      creation = threads[earlier] == threads[i] ? NULL : creation;
    if (!creation)
      continue;
    text_add(print_buffer(), "Thread ");
    threads_describe(&out, threads[i]);
    text_add(&out, " was created by thread ");
    threads_describe(&out, creation->thread);
    text_add(&out, " here:\n");
    print_stack(creation->frames, creation->depth);
  }
}

void print_summary(const char *line) {
  if (!options.print_summary)
    return;
  if (!__vptrsan_report_error_summary)
    return text_add(print_buffer(), "%s\n", line);
  print_flush();
  __vptrsan_report_error_summary(line);
}

void print_finding(const struct finding *f) {
  transcript.size = 0;
  is_transcribing = true;
  print_header(f);
  print_flush(); /* The symbolizer may be slow, and what follows may fault. */
  print_stack(f->frames, f->depth);
  const struct location blamed = blame_fault(f->frames, f->depth);
  print_source(&blamed);
  print_sections(f);
  print_thread_origins(f);
  TEXT_ON_STACK(summary, 8 * KB);
  text_add(&summary, "SUMMARY: %s: %s ", print_tool_name(), finding_printed_kind(f));
  if (is_folded())
    print_short_place(&summary, blamed);
  else
    print_place(&summary, &blamed);
  text_add(&summary, blamed.function.size ? " in " : "");
  shorten_function(&summary, blamed.function,
                   is_folded() ? COLUMNS - min_size(summary.size, COLUMNS) : SIZE_MAX);
  print_summary(summary.data);
  print_flush();
  is_transcribing = false;
}
