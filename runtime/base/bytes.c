/* base/bytes.c: searches and splits slices of text. */
#include "base/bytes.h"

struct slice slice_of(const char *string) {
  struct slice s = {string ? string : "", 0};
  while (s.data[s.size])
    s.size++;
  return s;
}

bool slice_equals(struct slice a, struct slice b) {
  size_t same = 0;
  while (same < a.size && same < b.size && a.data[same] == b.data[same])
    same++;
  return same == a.size && same == b.size;
}

bool slice_is(struct slice s, const char *string) { return slice_equals(s, slice_of(string)); }

bool slice_consume(struct slice *s, const char *prefix) {
  const struct slice wanted = slice_of(prefix);
  if (s->size < wanted.size || !slice_equals((struct slice){s->data, wanted.size}, wanted))
    return false;
  s->data += wanted.size;
  s->size -= wanted.size;
  return true;
}

bool slice_contains(struct slice s, const char *string) {
  for (; s.size; s.data++, s.size--)
    if (slice_consume(&s, string))
      return true;
  return false;
}

struct slice slice_next(struct slice *s, char separator) {
  struct slice head = {s->data, 0};
  while (head.size < s->size && s->data[head.size] != separator)
    head.size++;
  const size_t used = head.size + (head.size < s->size);
  if (used)
    *s = (struct slice){s->data + used, s->size - used};
  return head;
}

struct slice slice_last(struct slice *s, char separator) {
  size_t start = s->size;
  while (start && s->data[start - 1] != separator)
    start--;
  const struct slice tail = {s->data + start, s->size - start};
  s->size = start ? start - 1 : 0;
  return tail;
}

static bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

struct slice slice_trim(struct slice s) {
  while (s.size && is_blank(s.data[0]))
    s = (struct slice){s.data + 1, s.size - 1};
  while (s.size && is_blank(s.data[s.size - 1]))
    s.size--;
  return s;
}

bool slice_to_number(struct slice s, unsigned base, uint64_t *number) {
  *number = 0;
  for (size_t i = 0; i < s.size; i++) {
    const unsigned c = (unsigned char)s.data[i];
    const unsigned digit = c - '0' < 10 ? c - '0' : c - 'a' < 6 ? c - 'a' + 10 : base;
    if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
        __builtin_add_overflow(*number, digit, number))
      return false;
  }
  return s.size > 0;
}
