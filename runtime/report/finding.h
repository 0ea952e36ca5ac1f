/* report/finding.h: a report's content. It is filled in first, and then matched against the
 * suppressions, printed, and logged as JSON. Only the holder of the report lock touches one. */
#pragma once
#include "report/fault.h"

enum { FINDING_MAX_FRAMES = 128, FINDING_MAX_SECTIONS = 12 };

/* A paragraph, and the stack that it introduces. */
struct section {
  const char *role; /* For JSON: constructed, destroyed, freed and so on. Null for a drawing. */
  struct slice text;
  const struct trace *trace;
};

struct finding {
  enum kind kind;
  const struct fault *fault; /* Null for a leak. */
  struct place place;        /* The block or variable that the report is about. */
  uintptr_t frames[FINDING_MAX_FRAMES];
  volatile size_t depth;
  struct slice class_name, sentence;
  struct slice allocator; /* The function that made a leaked block, if a leak rule needs it. */
  struct section sections[FINDING_MAX_SECTIONS];
  size_t section_count;
  struct text words; /* Holds all the text above. */
  size_t words_used;
};

const char *kind_name(enum kind kind);
/* As report_style wants it. */
const char *kind_printed_name(enum kind kind) CORE_API(kind_printed_name);

/* Empties and returns the one finding. */
struct finding *finding_start(void);
/* All that has been added to `words` since this was last called. */
struct slice finding_take_words(struct finding *f);
/* Makes a section of the pending words. */
void finding_add_text(struct finding *f);
/* Ends the pending words with "by thread ... here:", and adds the stack. Without a recorded event,
 * it drops them. */
void finding_add_event(struct finding *f, const char *role, trace_id trace);
