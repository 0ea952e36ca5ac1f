/* stats/inspection.c: describes the heap of a running program as JSON. */
#include "stats/inspection.h"
#include "heap/heap.h"
#include "heap/quarantine.h"
#include "leak/leak_check.h"
#include "os/inspect_format.h"
#include "os/process.h"
#include "report/json.h"
#include "stats/statistics.h"
#include "stats/tallies.h"

/* Each list keeps this many of its largest entries. */
enum { MAX_ENTRIES = 2000 };
#define ANSWER_BYTES (512 * MB)

struct work {
  const struct inspection *facts;
  struct text out;
  struct tallies *stacks, *classes;
  struct leak_search search;
  const char *problem;
};

static void add_name(struct text *out, const char *key, const struct text *name) {
  text_add(out, ",\"%s\":", key);
  text_add_json(out, text_slice(name));
}

static void add_stack(struct text *out, trace_id id) {
  const struct trace *trace = depot_get(id);
  json_add_frames(out, trace ? trace->frames : NULL, trace ? trace->depth : 0);
  text_add(out, "}");
}

static void add_totals(struct work *work) {
  size_t blocks = 0;
  for (size_t i = 0; i < work->stacks->used; i++)
    blocks += work->stacks->records[i].count;
  text_add(&work->out, "{\"version\":%d,\"pid\":%ld,\"program\":", INSPECT_FORMAT_VERSION,
           work->facts->pid);
  text_add_json(&work->out, slice_of(process_executable()));
  text_add(&work->out,
           ",\"pause_us\":%ld,\"resident_bytes\":%zu,\"heap_bytes\":%zu,\"quarantined_bytes\":%zu,"
           "\"bytes\":%zu,\"blocks\":%zu",
           work->facts->pause_ns / 1000, work->facts->resident_bytes, statistics_heap_bytes(),
           quarantine_bytes(), work->stacks->bytes, blocks);
}

static void add_classes(struct text *out, const struct tallies *classes) {
  text_add(out, ",\"classes\":[");
  for (size_t i = 0; i < min_size(classes->used, MAX_ENTRIES); i++) {
    const struct tally *tally = &classes->records[i];
    TEXT_ON_STACK(name, KB);
    report_add_class_name(&name, tally->sample);
    text_add(out, "%s{\"bytes\":%zu,\"objects\":%zu", i ? "," : "", tally->bytes, tally->count);
    add_name(out, "class", &name);
    text_add(out, "}");
  }
  text_add(out, "]");
}

static void add_holders(struct text *out, const struct tallies *stacks) {
  text_add(out, ",\"holders\":[");
  for (size_t i = 0; i < min_size(stacks->used, MAX_ENTRIES); i++) {
    const struct tally *tally = &stacks->records[i];
    text_add(out, "%s{\"bytes\":%zu,\"blocks\":%zu", i ? "," : "", tally->bytes, tally->count);
    add_stack(out, (trace_id)tally->key);
  }
  text_add(out, "]");
}

static void add_leaks(struct text *out, const struct leak_search *search) {
  size_t bytes = 0, blocks = 0;
  text_add(out, ",\"leaks\":[");
  for (size_t i = 0; i < search->count; i++) {
    const struct leak *leak = &search->leaks[i];
    bytes += leak->bytes;
    blocks += leak->blocks;
    if (i >= MAX_ENTRIES)
      continue;
    TEXT_ON_STACK(name, KB);
    report_add_leak_class(&name, leak);
    text_add(out, "%s{\"bytes\":%zu,\"blocks\":%zu,\"indirect\":%s", i ? "," : "", leak->bytes,
             leak->blocks, leak->is_indirect ? "true" : "false");
    add_name(out, "class", &name);
    add_stack(out, leak->allocation);
  }
  text_add(out, "],\"leaked_bytes\":%zu,\"leaked_blocks\":%zu", bytes, blocks);
}

static void write_answer(void *context) {
  struct work *work = context;
  add_totals(work);
  add_classes(&work->out, work->classes);
  add_holders(&work->out, work->stacks);
  add_leaks(&work->out, &work->search);
  if (work->problem) {
    text_add(&work->out, ",\"leaks_unknown\":");
    text_add_json(&work->out, slice_of(work->problem));
  }
  text_add(&work->out, "}\n");
}

struct slice inspection_describe(const struct inspection *facts) {
  struct work work = {.facts = facts,
                      .out = {pages_reserve(ANSWER_BYTES, "an inspection"), 0, ANSWER_BYTES},
                      .search = {.frame = facts->frame, .is_snapshot = true}};
  work.problem = leak_check_find(&work.search);
  work.stacks = tallies_by_stack();
  work.classes = tallies_by_class(true);
  report_exclusively(write_answer, &work);
  return text_slice(&work.out);
}
