/* report/suppressions.h: the rules for reports to leave out; docs/formats.md has the format. */
#pragma once
#include "report/finding.h"

enum { SUPPRESSIONS_MAX_BYTES = 1 << 20, SUPPRESSIONS_MAX_RULES = 16384 };

enum rule_field { FIELD_ANY, FIELD_FUNCTION, FIELD_FILE, FIELD_MODULE, FIELD_CLASS };

struct rule {
  enum kind kind; /* It may be KIND_ANY. */
  enum rule_field field;
  struct slice pattern;
  const char *origin;
  unsigned line;
  bool is_used;
};

struct rules {
  struct rule *rules;
  size_t count, capacity;
};

/* Adds the rules in `text`, which must outlive them. On failure, `error` names the line. */
MUST_USE bool rules_parse(struct rules *rules, struct slice text, const char *origin,
                          struct text *error);
/* Whether a valid rule is most likely a mistake that will match nothing. If so, `doubt` says why.
 */
bool rules_find_doubt(const struct rule *rule, struct text *doubt);
/* A pattern matches anywhere in the text, unless ^ or $ ties it down. * is any run. */
bool rules_pattern_matches(struct slice pattern, struct slice text);

/* These end the process on an error. An empty path names no file. */
void suppressions_load(const char *path);
void suppressions_load_programs_own(void);
/* Whether a leak rule looks at stacks, and whether one matches malloc, operator new or their kin.
 */
bool suppressions_have_leak_rule(void);
bool suppressions_name_an_allocator(void);
/* The caller holds the report lock. */
bool suppressions_match(const struct finding *f);
void suppressions_print_unused(void);
