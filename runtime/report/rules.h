/* report/rules.h: parses suppression rules and matches their patterns. docs/formats.md has the
 * format. These functions keep no state, and do not allocate. */
#pragma once
#include "report/finding.h"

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

/* Adds the rules in `text`, which must outlive them. On failure, it returns false, and `error`
 * names the line. */
MUST_USE bool rules_parse(struct rules *rules, struct slice text, const char *origin,
                          struct text *error);
/* Returns whether a valid rule is probably a mistake that will match nothing. If so, `doubt` says
 * why. */
bool rules_find_doubt(const struct rule *rule, struct text *doubt);
/* A pattern matches anywhere in the text, unless ^ or $ anchors it. A * matches any run of
 * characters. */
bool rules_pattern_matches(struct slice pattern, struct slice text);
