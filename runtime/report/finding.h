/* report/finding.h: a finding is the content of a report. It is filled in first, and then it is
 * matched against the suppressions, printed, and logged as JSON. Only the holder of the report lock
 * may touch it. */
#pragma once
#include "report/fault.h"

enum { FINDING_MAX_FRAMES = 128, FINDING_MAX_SECTIONS = 12 };

/* A section is a paragraph, and the stack that the paragraph introduces. */
struct section {
  const char *role; /* The event's name in JSON, such as "freed". It is null for a drawing. */
  struct slice text;
  const struct trace *trace;
};

struct finding {
  enum kind kind;
  const struct fault *fault; /* It is null for a leak. */
  struct place place;        /* The block or variable that the report is about. */
  uintptr_t frames[FINDING_MAX_FRAMES];
  volatile size_t depth;
  struct slice class_name, sentence;
  struct slice allocator; /* The function that allocated a leaked block, if a leak rule needs it. */
  struct section sections[FINDING_MAX_SECTIONS];
  size_t section_count;
  struct text words; /* This buffer holds the text of all the slices above. */
  size_t words_used;
};

const char *kind_name(enum kind kind);
/* Returns the name of the finding's kind, in the style that the report_style option selects. */
const char *finding_printed_kind(const struct finding *f);

/* Empties the process's only finding, and returns it. */
struct finding *finding_start(void);
/* Returns the text that has been added to `words` since the last call. */
struct slice finding_take_words(struct finding *f);
/* Makes a section of the text that has been added to `words`. */
void finding_add_text(struct finding *f);
/* Ends the added text with "by thread ... here:", and makes a section of it and the event's stack.
 * If `trace` is 0, it drops the text. */
void finding_add_event(struct finding *f, const char *role, trace_id trace);
/* Appends "a Name" or "an Name", or "an object" if the name is empty. */
void finding_add_article(struct text *out, struct slice name);
