/* report/finding.c: collects the content of a report. */
#include "report/finding.h"
#include "base/options.h"
#include "shadow/shadow.h"

#define WORDS_BYTES (256 * KB)

static const struct {
  const char *own, *asan;
} kind_names[] = {
#define KIND(constant, name, asan_name) {name, asan_name},
#include "report/kinds.def"
#undef KIND
};

const char *kind_name(enum kind kind) { return kind_names[kind].own; }

static const char *finer_asan_name(const struct finding *f) {
  static char name[64];
  const struct fault *fault = f->fault;
  if (fault->asan_kind)
    return fault->asan_kind;
  if (f->kind == KIND_PARAM_OVERLAP) {
    text_add(&(struct text){name, 0, sizeof name}, "%s-param-overlap", fault->function);
    return name;
  }
  if (fault->function && fault->size > PTRDIFF_MAX)
    return "negative-size-param";
  if (f->kind != KIND_STACK_BUFFER_OVERFLOW || f->place.kind != PLACE_LOCAL)
    return NULL;
  if (f->place.is_dynamic)
    return "dynamic-stack-buffer-overflow";
  /* ASan speaks of an underflow only before the first variable of a frame. */
  return fault->address < f->place.begin &&
                 *shadow_of(fault->address) == VPTRSAN_SHADOW_FRAME_HEADER
             ? "stack-buffer-underflow"
             : NULL;
}

const char *finding_printed_kind(const struct finding *f) {
  if (options.report_style != STYLE_ASAN)
    return kind_names[f->kind].own;
  const char *finer = f->fault ? finer_asan_name(f) : NULL;
  return finer ? finer : kind_names[f->kind].asan;
}

struct finding *finding_start(void) {
  static struct finding finding;
  static char words[WORDS_BYTES];
  bytes_fill(&finding, 0, sizeof finding);
  finding.words = (struct text){words, 0, sizeof words};
  return &finding;
}

struct slice finding_take_words(struct finding *f) {
  const struct slice words = {f->words.data + f->words_used, f->words.size - f->words_used};
  f->words_used = f->words.size;
  return words;
}

static void add_section(struct finding *f, const char *role, const struct trace *trace) {
  const struct slice text = finding_take_words(f);
  if (text.size && f->section_count < FINDING_MAX_SECTIONS)
    f->sections[f->section_count++] = (struct section){role, text, trace};
}

void finding_add_text(struct finding *f) { add_section(f, NULL, NULL); }

void finding_add_event(struct finding *f, const char *role, trace_id trace) {
  if (!trace) {
    f->words.size = f->words_used;
    return;
  }
  text_add(&f->words, " by thread ");
  threads_describe(&f->words, depot_get(trace)->thread);
  text_add(&f->words, " here:\n");
  add_section(f, role, depot_get(trace));
}

/* Most class names that start with U sound like "User", and a lone capital is spelt out. */
void finding_add_article(struct text *out, struct slice name) {
  const bool is_spelt = name.size == 1 || (name.size && name.data[1] < 'a');
  const bool is_vowel =
      name.size && slice_contains(slice_of(is_spelt ? "AEFHILMNORSX" : "AEIOaeio"),
                                  (const char[]){name.data[0], 0});
  if (name.size)
    text_add(out, "%s %.*s", is_vowel ? "an" : "a", SLICE_ARGS(name));
  else
    text_add(out, "an object");
}
