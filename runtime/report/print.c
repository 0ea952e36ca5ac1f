/* report/print.c: prints findings for people. Triage tools parse the first two lines, the frames
 * and the summary, so those keep AddressSanitizer's shapes. */
#include "report/print.h"
#include "base/options.h"
#include "os/files.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/process.h"
#include "report/blame.h"

#pragma weak __vptrsan_report_error_summary

#define RED "\033[1;31m"
#define BLUE "\033[1;34m"
#define MAGENTA "\033[1;35m"
#define GREEN "\033[1;32m"
#define BOLD "\033[1m"
#define PLAIN "\033[0m"

enum { MAX_SOURCE_LINE = 240 };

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
  if (options.color == COLOR_ALWAYS || (options.color == COLOR_AUTO && output_is_terminal()))
    text_add_raw(&out, slice_of(code));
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

void print_stack(const uintptr_t *frames, size_t depth) {
  unsigned number = 0;
  for (size_t i = 0; i < depth; i++) {
    /* A recorded stack may continue with garbage after code that keeps no frame pointer. */
    if (i > 0 && !modules_is_code(frames[i] - 1))
      break;
    for (struct symbols s = symbolize(frames[i] - 1); symbolize_next(&s);) {
      text_add(print_buffer(), "    #%u 0x%zx ", number++, s.location.pc);
      if (s.location.function.size)
        text_add(&out, "in %.*s ", SLICE_ARGS(s.location.function));
      print_place(&out, &s.location);
      text_add(&out, "\n");
    }
  }
  text_add(&out, number ? "\n" : "    (stacks are not recorded)\n\n");
}

struct source_search {
  const struct location *where;
  uint64_t line;
};

static bool print_if_wanted(struct slice text, void *context) {
  struct source_search *search = context;
  if (++search->line < search->where->line)
    return true;
  if (search->line > search->where->line || !slice_trim(text).size)
    return false;
  text.size = (size_t)(slice_trim(text).data - text.data) + slice_trim(text).size;
  text.size = min_size(text.size, MAX_SOURCE_LINE);
  text_add(&out, "%5lu | %.*s\n", search->line, SLICE_ARGS(text));
  if (search->where->column && search->where->column <= text.size) {
    text_add(&out, "%5s | ", "");
    for (size_t i = 0; i + 1 < search->where->column; i++)
      if ((text.data[i] & 0xc0) != 0x80) /* Indent by one column for each UTF-8 character. */
        text_add(&out, "%c", text.data[i] == '\t' ? '\t' : ' ');
    color(GREEN);
    text_add(&out, "^");
    color(PLAIN);
    text_add(&out, "\n");
  }
  text_add(&out, "\n");
  return false;
}

static void print_source(const struct location *where) {
  TEXT_ON_STACK(path, OPTION_PATH_MAX);
  text_add_raw(&path, where->file);
  if (where->line)
    files_for_each_line(path.data, print_if_wanted, &(struct source_search){where, 0});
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
  text_add_raw(&out, f->sentence);
  color(PLAIN);
  text_add(&out, "\n");
}

void print_sections(const struct finding *f) {
  for (const struct section *section = f->sections; section < f->sections + f->section_count;
       section++) {
    if (section->trace)
      color(MAGENTA);
    text_add_raw(print_buffer(), (struct slice){section->text.data, section->text.size - 1});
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
  print_place(&summary, &blamed);
  text_add(&summary, "%s%.*s", blamed.function.size ? " in " : "", SLICE_ARGS(blamed.function));
  print_summary(summary.data);
  print_flush();
  is_transcribing = false;
}
