/* objects/layout.c: reads and prints class records. */
#include "objects/layout.h"
#include "base/bits.h"

enum { MAX_LINE_BYTES = 800, MAX_COLUMN = 72 };

struct slice layout_slot(const struct vptrsan_class *c, uint64_t slot) {
  FOR_EACH_MEMBER(member, c) {
    if (member->kind == VPTRSAN_MEMBER_SLOT && member->offset == slot)
      return layout_string(c, member->name);
  }
  return (struct slice){0};
}

const struct vptrsan_member *layout_field_at(const struct vptrsan_class *c, size_t offset) {
  FOR_EACH_MEMBER(member, c) {
    if (member->kind == VPTRSAN_MEMBER_FIELD && is_within(offset, member->offset, member->size))
      return member;
  }
  return NULL;
}

/* A definition is printed in these sections. When two are compared, each section starts on the same
 * line in both. */
enum section { NAME, SOURCE, DEFINITION, PARTS, SLOTS, SIZE, SECTIONS };

/* One printed line of a definition. All zeroes is a line that the definition lacks. */
struct line {
  const struct vptrsan_class *c;
  enum section section;
  struct vptrsan_member member;
};

/* Returns the next line of a section. `*cursor` starts as 0 in each section. */
static struct line next_line(const struct vptrsan_class *c, enum section section, size_t *cursor) {
  if (section != PARTS && section != SLOTS) {
    const uint32_t fields[SECTIONS] = {
        [NAME] = c->name, [SOURCE] = c->source, [DEFINITION] = c->definition, [SIZE] = c->size};
    if ((*cursor)++ || !fields[section])
      return (struct line){0};
    return section == SIZE ? (struct line){c, section, {.size = c->size}}
                           : (struct line){c, section, {.name = fields[section]}};
  }
  while (*cursor < c->members) {
    const struct vptrsan_member *member = &vptrsan_class_members(c)[(*cursor)++];
    if (section == PARTS ? layout_is_part(member) : member->kind == VPTRSAN_MEMBER_SLOT)
      return (struct line){c, section, *member};
  }
  return (struct line){0};
}

static void print_line(struct text *out, const struct line *line) {
  static const char *const labels[] = {"class", "compiled in", "defined at"};
  if (!line->c)
    return;
  const struct vptrsan_member *member = &line->member;
  const char *name = vptrsan_class_string(line->c, member->name);
  if (line->section < PARTS)
    text_add(out, "%s %s", labels[line->section], name);
  else if (line->section == SIZE)
    text_add(out, "%u bytes", member->size);
  else if (line->section == SLOTS)
    text_add(out, "  slot %u: %s", member->offset, name);
  else if (member->kind == VPTRSAN_MEMBER_VPTR)
    text_add(out, "  +%-4u vptr", member->offset);
  else if (member->kind == VPTRSAN_MEMBER_BASE)
    text_add(out, "  +%-4u base %s", member->offset, name);
  else
    text_add(out, "  +%-4u %s (%s, %u)", member->offset, name,
             vptrsan_class_string(line->c, member->type), member->size);
}

/* Walks through two definitions in step. */
struct pairs {
  const struct vptrsan_class *left, *right;
  enum section section;
  size_t left_cursor, right_cursor;
  struct line a, b;
};

static bool next_pair(struct pairs *p) {
  for (; p->section < SECTIONS; p->section++, p->left_cursor = p->right_cursor = 0) {
    p->a = next_line(p->left, p->section, &p->left_cursor);
    p->b = next_line(p->right, p->section, &p->right_cursor);
    if (p->a.c || p->b.c)
      return true;
  }
  return false;
}

void layout_print(struct text *out, const struct vptrsan_class *c) {
  for (struct pairs p = {.left = c, .right = c}; next_pair(&p);) {
    print_line(out, &p.a);
    text_add(out, "\n");
  }
}

/* Returns the number of the line to mark. A type may be spelt in two ways with no harm, so a
 * different type counts only if nothing else differs, as with the width of a bit-field. */
static size_t first_difference(const struct vptrsan_class *left,
                               const struct vptrsan_class *right) {
  size_t number = 0, first_retyped = SIZE_MAX;
  for (struct pairs p = {.left = left, .right = right}; next_pair(&p); number++) {
    if (p.section < PARTS)
      continue;
    const struct vptrsan_member *a = &p.a.member, *b = &p.b.member;
    /* The lines of a base's own members show why its size differs. */
    const bool is_base = p.section == PARTS && a->kind == VPTRSAN_MEMBER_BASE;
    if (!p.a.c || !p.b.c || a->kind != b->kind || a->offset != b->offset ||
        (a->size != b->size && !is_base) ||
        !slice_equals(layout_string(left, a->name), layout_string(right, b->name)))
      return number;
    if (!slice_equals(layout_string(left, a->type), layout_string(right, b->type)))
      first_retyped = min_size(first_retyped, number);
  }
  return first_retyped;
}

/* A line that is too long for its column keeps its end, where a path has the file's name. */
static void print_in_column(struct text *out, const struct line *line, size_t width) {
  TEXT_ON_STACK(whole, MAX_LINE_BYTES);
  print_line(&whole, line);
  const size_t head = width / 4, tail = width - head - 3;
  if (whole.size > width)
    text_add(out, "%.*s...%s", (int)head, whole.data, whole.data + whole.size - tail);
  else
    text_add(out, "%-*s", (int)width, whole.data);
}

static size_t widest_line(const struct vptrsan_class *c) {
  size_t widest = 16;
  for (struct pairs p = {.left = c, .right = c}; next_pair(&p);) {
    TEXT_ON_STACK(line, MAX_COLUMN + 1);
    print_line(&line, &p.a);
    widest = max_size(widest, line.size);
  }
  return widest;
}

void layout_print_difference(struct text *out, const struct vptrsan_class *left,
                             const struct vptrsan_class *right) {
  const size_t left_width = widest_line(left), right_width = widest_line(right);
  const size_t marked = first_difference(left, right);
  size_t number = 0;
  for (struct pairs p = {.left = left, .right = right}; next_pair(&p); number++) {
    text_add(out, number == marked ? "  > " : "    ");
    print_in_column(out, &p.a, left_width);
    text_add(out, " | ");
    print_in_column(out, &p.b, right_width);
    if (number == marked)
      text_add(out, "  <- first difference");
    while (out->size && out->data[out->size - 1] == ' ')
      out->size--;
    text_add(out, "\n");
  }
}
