/* report/shorten.c: shortens C++ names for a terminal. */
#include "report/shorten.h"

static bool is_name_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static bool follows(struct slice text, size_t at, const char *word) {
  const size_t size = slice_of(word).size;
  return at >= size && slice_is((struct slice){text.data + at - size, size}, word);
}

/* Returns the index of the bracket that closes the template arguments at `at`, or 0 if none start
 * there. */
static size_t end_of_arguments(struct slice text, size_t at) {
  if (text.data[at] != '<' || !at || !is_name_character(text.data[at - 1]) ||
      follows(text, at, "operator"))
    return 0;
  for (size_t depth = 0; at < text.size && text.data[at] != '\n'; at++) {
    depth += text.data[at] == '<';
    if (text.data[at] == '>' && text.data[at - 1] != '-' && !--depth)
      return at;
  }
  return 0;
}

void shorten_templates(struct text *out, struct slice text, size_t longest) {
  size_t copied = 0;
  for (size_t at = 0; at < text.size; at++) {
    const size_t end = end_of_arguments(text, at);
    if (end && end - at - 1 > longest) {
      text_add_raw(out, (struct slice){text.data + copied, at - copied});
      text_add(out, "<...>");
      copied = end + 1;
    }
    at = end ? end : at;
  }
  text_add_raw(out, (struct slice){text.data + copied, text.size - copied});
}

/* Returns the index of the parenthesis that opens the last list of parameters, or the name's size.
 */
static size_t start_of_parameters(struct slice name) {
  size_t depth = 0;
  for (size_t at = name.size; at--;) {
    depth += name.data[at] == ')';
    if (name.data[at] == '(' && depth == 1)
      return at;
    depth -= name.data[at] == '(' && depth;
  }
  return name.size;
}

/* The result type ends at the last blank that is outside all brackets, and not in an operator's
 * name. */
static size_t start_of_name(struct slice head) {
  size_t start = 0;
  long depth = 0;
  for (size_t at = 0; at < head.size && !follows(head, at, "operator"); at++) {
    const char c = head.data[at];
    depth += (c == '(' || c == '<' || c == '{') - (c == ')' || c == '>' || c == '}');
    if (c == ' ' && !depth && !follows(head, at, ")"))
      start = at + 1;
  }
  return start;
}

void shorten_function(struct text *out, struct slice name, size_t room) {
  enum { SHORT_ARGUMENTS = 3 };
  TEXT_ON_STACK(shorter, 2048);
  if (name.size > room) {
    shorten_templates(&shorter, name, SHORT_ARGUMENTS);
    name = text_slice(&shorter);
  }
  if (name.size <= room)
    return text_add(out, "%.*s", SLICE_ARGS(name));
  const size_t open = start_of_parameters(name),
               start = start_of_name((struct slice){name.data, open});
  if (name.size - start <= room || open == name.size)
    text_add(out, "%.*s", (int)(name.size - start), name.data + start);
  else
    text_add(out, "%.*s(...)", (int)(open - start), name.data + start);
}
