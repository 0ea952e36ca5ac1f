/* report/json.c: logs findings as lines of JSON. */
#include "report/json.h"
#include "os/logs.h"
#include "os/output.h"
#include "os/process.h"
#include "report/blame.h"
#include "report/json_format.h"
#include "report/source.h"

enum { MAX_STRING = 4096 };

static void add_string(struct text *out, const char *key, struct slice value) {
  if (value.size) {
    text_add(out, ",\"%s\":", key);
    text_add_json(out, (struct slice){value.data, min_size(value.size, MAX_STRING)});
  }
}

static void add_source(struct text *out, const struct location *where) {
  enum { CONTEXT_LINES = 2 };
  TEXT_ON_STACK(lines, (2 * CONTEXT_LINES + 1) * (SOURCE_MAX_LINE + 1) + 1);
  const uint64_t first = where->line > CONTEXT_LINES ? where->line - CONTEXT_LINES : 1;
  source_add_lines(&lines, where, first, where->line + CONTEXT_LINES);
  add_string(out, "source", text_slice(&lines));
  if (lines.size)
    text_add(out, ",\"source_line\":%lu", first);
}

static void add_location(struct text *out, const struct location *where, bool has_source) {
  text_add(out, "{\"pc\":\"0x%zx\"", where->pc);
  add_string(out, "function", where->function);
  add_string(out, "file", where->file);
  if (where->line)
    text_add(out, ",\"line\":%lu,\"column\":%lu", where->line, where->column);
  add_string(out, "module", where->module);
  if (where->module.size)
    text_add(out, ",\"offset\":\"0x%zx\"", where->module_offset);
  if (blame_is_standard(where))
    text_add(out, ",\"standard\":true");
  if (has_source)
    add_source(out, where);
  text_add(out, "}");
}

/* Frames may fill only half of the buffer. That leaves room for everything else, even with each
 * string at its limit. */
void json_add_frames(struct text *out, const uintptr_t *frames, size_t depth) {
  const char *separator = "";
  text_add(out, ",\"stack\":[");
  for (size_t i = 0; i < depth && (i == 0 || symbolize_is_code(frames[i] - 1)); i++)
    for (struct symbols s = symbolize(frames[i] - 1);
         symbolize_next(&s) && out->size < out->capacity / 2; separator = ",") {
      text_add(out, "%s", separator);
      add_location(out, &s.location, false);
    }
  text_add(out, "]");
}

static void add_stack(struct text *out, const uintptr_t *frames, size_t depth,
                      struct location blamed) {
  text_add(out, ",\"location\":");
  add_location(out, &blamed, true);
  json_add_frames(out, frames, depth);
}

static void add_notes(struct text *out, const struct finding *f) {
  const char *separator = "";
  text_add(out, ",\"notes\":[");
  for (const struct section *section = f->sections; section < f->sections + f->section_count;
       section++)
    if (!section->trace) {
      text_add(out, "%s", separator);
      text_add_json(out, section->text);
      separator = ",";
    }
  text_add(out, "]");
}

static void add_events(struct text *out, const struct finding *f) {
  const char *separator = "";
  text_add(out, ",\"events\":[");
  for (const struct section *section = f->sections; section < f->sections + f->section_count;
       section++)
    if (section->trace) {
      text_add(out, "%s{\"role\":\"%s\"", separator, section->role);
      add_string(out, "message", slice_trim(section->text));
      const struct trace *trace = section->trace;
      add_stack(out, trace->frames, trace->depth, blame_event(trace->frames, trace->depth));
      text_add(out, "}");
      separator = ",";
    }
  text_add(out, "]");
}

void json_log(const struct finding *f, size_t leaked_bytes) {
  static void *buffer;
  if (!logs_path(LOG_JSON))
    return;
  struct text out = {pages_reserve_once(&buffer, JSON_LINE_BYTES, "JSON"), 0, JSON_LINE_BYTES};
  text_add(&out, JSON_LINE_START "%d,\"kind\":\"%s\",\"pid\":%ld", JSON_FORMAT_VERSION,
           kind_name(f->kind), process_id());
  add_string(&out, "program", slice_of(process_executable()));
  add_string(&out, "message", f->sentence);
  add_string(&out, "class", f->class_name);
  if (f->fault) {
    TEXT_ON_STACK(thread, 64);
    threads_describe(&thread, threads_number());
    add_string(&out, "thread", text_slice(&thread));
    text_add(&out, ",\"address\":\"0x%zx\"", f->fault->address);
  } else {
    text_add(&out, ",\"leaked_bytes\":%zu", leaked_bytes);
  }
  add_stack(&out, f->frames, f->depth, blame_fault(f->frames, f->depth));
  add_events(&out, f);
  add_notes(&out, f);
  text_add(&out, "}\n");
  if (!logs_append(LOG_JSON, text_slice(&out)))
    output_notice("cannot write json_path=%s", logs_path(LOG_JSON));
}
