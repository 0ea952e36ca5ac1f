/* report/rules.c: parses suppression rules, and matches their patterns. */
#include "report/rules.h"

/* ASAN_OPTIONS may name a suppression file that was written for AddressSanitizer, so its words are
 * accepted too. */
static const struct {
  const char *word;
  enum kind kind;
  enum rule_field field;
} synonyms[] = {
    {"*", KIND_ANY, FIELD_ANY},
    {"leak", KIND_MEMORY_LEAK, FIELD_ANY},
    {"interceptor_name", KIND_ANY, FIELD_FUNCTION},
    {"interceptor_via_fun", KIND_ANY, FIELD_FUNCTION},
    {"interceptor_via_lib", KIND_ANY, FIELD_MODULE},
    {"odr_violation", KIND_LAYOUT_MISMATCH, FIELD_ANY},
};

static const char *const field_words[] = {[FIELD_FUNCTION] = "fun",
                                          [FIELD_FILE] = "src",
                                          [FIELD_MODULE] = "module",
                                          [FIELD_CLASS] = "class"};

static bool parse_kind(struct slice word, struct rule *rule) {
  for (size_t i = 0; i < COUNT_OF(synonyms); i++)
    if (slice_is(word, synonyms[i].word)) {
      rule->kind = synonyms[i].kind;
      rule->field = synonyms[i].field;
      return true;
    }
  for (rule->kind = 0; rule->kind < KIND_COUNT; rule->kind++)
    if (slice_is(word, kind_name(rule->kind)))
      return true;
  return false;
}

/* Removes and returns a leading word that ends in a single colon. A double colon belongs to a C++
 * name. */
static struct slice take_field_word(struct slice *text) {
  struct slice rest = *text;
  const struct slice head = slice_next(&rest, ':'), word = slice_trim(head);
  size_t letters = 0;
  while (letters < word.size && word.data[letters] >= 'a' && word.data[letters] <= 'z')
    letters++;
  if (!letters || letters < word.size || head.size == text->size ||
      (rest.size && rest.data[0] == ':'))
    return slice_of("");
  *text = rest;
  return word;
}

static bool parse_field(struct slice word, struct rule *rule) {
  for (enum rule_field field = FIELD_FUNCTION; field < COUNT_OF(field_words); field++)
    if (slice_is(word, field_words[field])) {
      rule->field = field;
      return true;
    }
  return !word.size;
}

/* A line ends with LF, CRLF or CR. */
static struct slice take_line(struct slice *text) {
  struct slice line = {text->data, 0};
  while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
    line.size++;
  *text = (struct slice){text->data + line.size, text->size - line.size};
  slice_consume(text, "\r");
  slice_consume(text, "\n");
  return line;
}

/* A '#' inside a word belongs to a name, as in "{lambda()#1}". */
static struct slice without_comment(struct slice line) {
  for (size_t i = 0; i < line.size; i++)
    if (line.data[i] == '#' && (!i || line.data[i - 1] == ' ' || line.data[i - 1] == '\t'))
      return (struct slice){line.data, i};
  return line;
}

/* Returns the name of an invisible character in the line, or null. Such characters come along when
 * a rule is copied from a web page. */
static const char *invisible_in(struct slice line) {
  static const struct {
    const char *bytes, *name;
  } invisibles[] = {
      {"\xc2\xa0", "a no-break space (U+00A0)"},
      {"\xe2\x80\xaf", "a narrow no-break space (U+202F)"},
      {"\xe2\x80\x87", "a figure space (U+2007)"},
      {"\xe2\x80\x89", "a thin space (U+2009)"},
      {"\xe3\x80\x80", "an ideographic space (U+3000)"},
      {"\xe2\x80\x8b", "a zero-width space (U+200B)"},
      {"\xe2\x80\x8e", "a left-to-right mark (U+200E)"},
      {"\xe2\x81\xa0", "a word joiner (U+2060)"},
      {"\xc2\xad", "a soft hyphen (U+00AD)"},
      {"\xef\xbb\xbf", "a byte order mark (U+FEFF)"},
  };
  for (size_t i = 0; i < COUNT_OF(invisibles); i++)
    if (slice_contains(line, invisibles[i].bytes))
      return invisibles[i].name;
  return NULL;
}

/* Returns the start of the pattern if it looks like a misspelt field, such as "Fun:" or
 * "source_file:". */
static struct slice false_field(struct slice pattern) {
  struct slice rest = pattern;
  const struct slice word = slice_next(&rest, ':');
  bool is_field = word.size < pattern.size && !slice_consume(&rest, ":");
  for (size_t i = 0; i < word.size; i++)
    is_field &=
        word.data[i] != '[' && word.data[i] != '(' && word.data[i] != '/' && word.data[i] != '*';
  return is_field ? slice_trim(word) : slice_of("");
}

bool rules_find_doubt(const struct rule *rule, struct text *doubt) {
  const char *const invisible = invisible_in(rule->pattern);
  const struct slice field = false_field(rule->pattern);
  if (invisible)
    text_add(doubt, "the pattern has %s, which it must match too; retype the line", invisible);
  else if (field.size)
    text_add(
        doubt,
        "'%.*s' is no field, so it is read as part of the pattern; use fun, src, module or class",
        SLICE_ARGS(field));
  return invisible || field.size;
}

bool rules_parse(struct rules *rules, struct slice text, const char *origin, struct text *error) {
  slice_consume(&text, "\xef\xbb\xbf");
  for (unsigned number = 1; text.size; number++) {
    struct slice line = slice_trim(without_comment(slice_trim(take_line(&text))));
    if (!line.size)
      continue;
    const char *const invisible = invisible_in(line);
    struct rule rule = {.origin = origin, .line = number};
    const struct slice word = slice_trim(slice_next(&line, ':'));
    const bool is_known = parse_kind(word, &rule);
    const struct slice field = take_field_word(&line);
    const bool has_good_field = parse_field(field, &rule);
    rule.pattern = slice_trim(line);
    if (is_known && has_good_field && rule.pattern.size && rules->count < rules->capacity) {
      rules->rules[rules->count++] = rule;
      continue;
    }
    text_add(error, "%s:%u: ", origin, number);
    if (invisible && rules->count < rules->capacity)
      text_add(error, "the line has %s; retype it", invisible);
    else if (!rule.pattern.size)
      text_add(error, "expected KIND:PATTERN, such as 'heap-use-after-free:Parser::next'");
    else if (!is_known)
      text_add(error, "'%.*s' is no report kind; use one, 'leak' or '*'", SLICE_ARGS(word));
    else if (!has_good_field)
      text_add(error, "'%.*s' is no field; use fun, src, module or class", SLICE_ARGS(field));
    else
      text_add(error, "more than the limit of %zu rules", rules->capacity);
    return false;
  }
  return true;
}

bool rules_pattern_matches(struct slice pattern, struct slice text) {
  const bool is_tied_to_start = slice_consume(&pattern, "^");
  const bool is_tied_to_end = pattern.size && pattern.data[pattern.size - 1] == '$';
  pattern.size -= is_tied_to_end;
  /* After a mismatch, only the most recent star needs to match more text. A pattern without ^ acts
   * as if it began with a star. */
  bool has_star = !is_tied_to_start;
  size_t after_star = 0, retry = 0;
  for (size_t p = 0, t = 0; text.size;) {
    if (p == pattern.size && (!is_tied_to_end || t == text.size))
      return true;
    if (p < pattern.size && pattern.data[p] == '*') {
      has_star = true;
      after_star = ++p;
      retry = t;
    } else if (p < pattern.size && t < text.size && pattern.data[p] == text.data[t]) {
      p++, t++;
    } else if (has_star && retry < text.size) {
      p = after_star;
      t = ++retry;
    } else {
      break;
    }
  }
  return false;
}
