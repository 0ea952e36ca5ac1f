/* base/options.c: parses the run-time options. */
#include "base/options.h"

struct options options;

struct option;
/* Parses `value` into `field`. Returns null, or a description of what was expected. */
typedef const char *option_parser(const struct option *option, struct slice value, void *field);

struct option {
  const char *name, *initial, *help;
  option_parser *parse;
  size_t offset;
};

static const char *parse_flag(const struct option *option, struct slice value, void *field) {
  (void)option;
  const bool is_on = slice_is(value, "1") || slice_is(value, "true") || slice_is(value, "yes");
  if (!is_on && !slice_is(value, "0") && !slice_is(value, "false") && !slice_is(value, "no"))
    return "0 or 1";
  *(option_flag *)field = is_on;
  return NULL;
}

static bool parse_up_to(struct slice value, uint64_t limit, size_t *field) {
  uint64_t number;
  if (!slice_to_number(value, 10, &number) || number > limit)
    return false;
  *field = number;
  return true;
}

static const char *parse_byte(const struct option *option, struct slice value, void *field) {
  (void)option;
  return parse_up_to(value, UINT8_MAX, field) ? NULL : "a number from 0 to 255";
}

/* The limit keeps a number of megabytes from overflowing as bytes. */
static const char *parse_size(const struct option *option, struct slice value, void *field) {
  (void)option;
  return parse_up_to(value, (uint64_t)1 << 40, field) ? NULL : "a whole number, at most 2^40";
}

static const char *parse_count(const struct option *option, struct slice value, void *field) {
  if (!slice_is(value, "auto"))
    return parse_size(option, value, field) ? "auto or a whole number, at most 2^40" : NULL;
  *(option_count *)field = OPTION_AUTO;
  return NULL;
}

static const char *parse_tristate(const struct option *option, struct slice value, void *field) {
  option_flag is_on = false;
  if (slice_is(value, "auto"))
    *(option_tristate *)field = OPTION_AUTO;
  else if (parse_flag(option, value, &is_on))
    return "auto, 0 or 1";
  else
    *(option_tristate *)field = is_on;
  return NULL;
}

static const char *parse_handling(const struct option *option, struct slice value, void *field) {
  _Static_assert(HANDLE_NEVER == 0 && HANDLE_UNLESS_HANDLED == 1, "a tristate has these values");
  if (!slice_is(value, "2") && !slice_is(value, "exclusive"))
    return parse_tristate(option, value, field) ? "0, 1 or 2" : NULL;
  *(option_handling *)field = HANDLE_ALWAYS;
  return NULL;
}

static const char *parse_choice(const struct option *option, struct slice value, void *field) {
  struct slice help = slice_of(option->help), choices = slice_next(&help, ':');
  for (size_t index = 0; choices.size; index++)
    if (slice_equals(slice_next(&choices, '|'), value)) {
      *(option_choice *)field = index;
      return NULL;
    }
  return option->help;
}

static const char *parse_path(const struct option *option, struct slice value, void *field) {
  (void)option;
  option_path *path = field;
  if (value.size >= sizeof path->text)
    return "a path of at most 4095 bytes";
  for (size_t i = 0; i < value.size; i++)
    path->text[i] = value.data[i];
  path->text[value.size] = 0;
  return NULL;
}

static const struct option table[] = {
#define OPTION(type, name, initial, help)                                                          \
  {#name, initial, help, parse_##type, offsetof(struct options, name)},
#include "base/options.def"
#undef OPTION
};

void options_set_defaults(struct options *o) {
  for (const struct option *row = table; row < table + COUNT_OF(table); row++)
    row->parse(row, slice_of(row->initial), (char *)o + row->offset);
}

static bool is_separator(char c) {
  return c == ':' || c == ',' || c == ' ' || (c >= '\t' && c <= '\r');
}

static struct slice take(struct slice *s, size_t count) {
  const struct slice head = {s->data, count};
  *s = (struct slice){s->data + count, s->size - count};
  return head;
}

static struct slice take_word(struct slice *s, char stop) {
  size_t count = 0;
  while (count < s->size && s->data[count] != stop && !is_separator(s->data[count]))
    count++;
  return take(s, count);
}

/* Removes a value, which may be quoted, from `*s`. Returns false if its quote is never closed. */
static bool take_value(struct slice *s, struct slice *value) {
  if (!s->size || (s->data[0] != '\'' && s->data[0] != '"')) {
    *value = take_word(s, ':');
    return true;
  }
  const char quote = take(s, 1).data[0];
  const size_t before = s->size;
  *value = slice_next(s, quote);
  return value->size < before;
}

static bool apply_pair(struct options *o, struct slice *pairs, bool is_foreign,
                       struct text *error) {
  const struct slice name = take_word(pairs, '=');
  struct slice value;
  if (!slice_consume(pairs, "=")) {
    text_add(
        error,
        "expected NAME=VALUE, but found '%.*s' (quote a value that has blanks, colons or commas)",
        SLICE_ARGS(name));
    return false;
  }
  if (!take_value(pairs, &value)) {
    text_add(error, "the value of '%.*s' has no closing quote", SLICE_ARGS(name));
    return false;
  }
  for (const struct option *row = table; row < table + COUNT_OF(table); row++)
    if (slice_is(name, row->name)) {
      struct slice expected = slice_of(row->parse(row, value, (char *)o + row->offset));
      const struct slice brief = slice_next(&expected, ':');
      if (brief.size)
        text_add(error, "'%s' must be %.*s, not '%.*s'", row->name, SLICE_ARGS(brief),
                 SLICE_ARGS(value));
      return !brief.size;
    }
  if (!is_foreign)
    text_add(error, "unknown option '%.*s' (help=1 lists them)", SLICE_ARGS(name));
  return is_foreign;
}

bool options_parse(struct options *o, struct slice pairs, bool is_foreign, struct text *error) {
  return options_parse_each(o, pairs, is_foreign, error, NULL);
}

bool options_parse_each(struct options *o, struct slice pairs, bool is_foreign, struct text *error,
                        void (*after_pair)(bool is_foreign)) {
  if (pairs.size > OPTIONS_TEXT_MAX) {
    text_add(error, "longer than the limit of %d bytes", OPTIONS_TEXT_MAX);
    return false;
  }
  struct text nowhere = {0};
  bool is_good = true;
  while (pairs.size && (is_good || is_foreign)) {
    if (is_separator(pairs.data[0]))
      take(&pairs, 1);
    else if (!apply_pair(o, &pairs, is_foreign, is_good ? error : &nowhere))
      is_good = false;
    else if (after_pair)
      after_pair(is_foreign);
  }
  return is_good;
}

void options_print_help(struct text *out) {
  for (const struct option *row = table; row < table + COUNT_OF(table); row++)
    text_add(out, "%s=%s\n    %s\n", row->name, row->initial, row->help);
}
