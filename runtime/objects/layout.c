/* objects/layout.c: reads and prints the text of a class record. */
#include "objects/layout.h"
#include "base/bits.h"

enum { CELL_BYTES = 200, MAX_COLUMN = 72 };

struct slice layout_text(const struct vptrsan_class *c) { return slice_of(vptrsan_class_text(c)); }

static uint64_t next_number(struct slice *fields) {
  uint64_t number;
  return slice_to_number(slice_next(fields, '\t'), 10, &number) ? number : 0;
}

bool layout_next(struct slice *text, struct layout_line *line) {
  if (!text->size)
    return false;
  struct slice fields = slice_next(text, '\n');
  *line = (struct layout_line){.kind = slice_next(&fields, '\t')};
  const bool is_part = slice_is(line->kind, "base") || slice_is(line->kind, "vptr") ||
                       slice_is(line->kind, "member");
  if (is_part || slice_is(line->kind, "size") || slice_is(line->kind, "slot"))
    line->offset = next_number(&fields);
  if (is_part)
    line->size = next_number(&fields);
  line->name = slice_next(&fields, '\t');
  line->type = fields;
  return true;
}

struct layout_line layout_find(const struct vptrsan_class *c, const char *kind) {
  struct slice text = layout_text(c);
  for (struct layout_line line; layout_next(&text, &line);)
    if (slice_is(line.kind, kind))
      return line;
  return (struct layout_line){0};
}

struct slice layout_name(const struct vptrsan_class *c) { return layout_find(c, "class").name; }

struct slice layout_slot(const struct vptrsan_class *c, uint64_t slot) {
  struct slice text = layout_text(c);
  for (struct layout_line line; layout_next(&text, &line);)
    if (slice_is(line.kind, "slot") && line.offset == slot)
      return line.name;
  return (struct slice){0};
}

/* A definition is printed as runs of lines, which are lined up when two are compared. */
enum run { RUN_ORIGIN, RUN_PARTS, RUN_SLOTS, RUN_SIZE, RUNS };

static enum run run_of(const struct layout_line *line) {
  if (slice_is(line->kind, "slot"))
    return RUN_SLOTS;
  if (slice_is(line->kind, "size"))
    return RUN_SIZE;
  return line->size ? RUN_PARTS : RUN_ORIGIN;
}

static bool next_in_run(struct slice *text, enum run run, struct layout_line *line) {
  while (layout_next(text, line))
    if (run_of(line) == run)
      return true;
  *line = (struct layout_line){0};
  return false;
}

static void print_line(struct text *out, const struct layout_line *line) {
  if (slice_is(line->kind, "class"))
    text_add(out, "class %.*s", SLICE_ARGS(line->name));
  else if (slice_is(line->kind, "file"))
    text_add(out, "compiled in %.*s", SLICE_ARGS(line->name));
  else if (slice_is(line->kind, "defined"))
    text_add(out, "defined at %.*s", SLICE_ARGS(line->name));
  else if (slice_is(line->kind, "size"))
    text_add(out, "%lu bytes", line->offset);
  else if (slice_is(line->kind, "slot"))
    text_add(out, "  slot %lu: %.*s", line->offset, SLICE_ARGS(line->name));
  else if (slice_is(line->kind, "vptr"))
    text_add(out, "  +%-4lu vptr", line->offset);
  else if (slice_is(line->kind, "base"))
    text_add(out, "  +%-4lu base %.*s", line->offset, SLICE_ARGS(line->name));
  else if (slice_is(line->kind, "member"))
    text_add(out, "  +%-4lu %.*s (%.*s, %lu)", line->offset, SLICE_ARGS(line->name),
             SLICE_ARGS(line->type), line->size);
}

void layout_print(struct text *out, const struct vptrsan_class *c) {
  for (enum run run = 0; run < RUNS; run++) {
    struct slice text = layout_text(c);
    for (struct layout_line line; next_in_run(&text, run, &line);) {
      print_line(out, &line);
      text_add(out, "\n");
    }
  }
}

/* Walks two definitions in step. A line that one of them lacks is all zeroes. */
struct pairs {
  const struct vptrsan_class *left, *right;
  struct slice left_text, right_text;
  enum run run;
  struct layout_line a, b;
};

static struct pairs pairs_at(const struct vptrsan_class *left, const struct vptrsan_class *right,
                             enum run run) {
  return (struct pairs){.left = left,
                        .right = right,
                        .left_text = layout_text(left),
                        .right_text = layout_text(right),
                        .run = run};
}

static bool next_pair(struct pairs *p) {
  for (; p->run < RUNS; *p = pairs_at(p->left, p->right, p->run + 1)) {
    const bool has_left = next_in_run(&p->left_text, p->run, &p->a);
    if (next_in_run(&p->right_text, p->run, &p->b) || has_left)
      return true;
  }
  return false;
}

/* The row to mark. A type's spelling may differ harmlessly, so it counts only if nothing else
 * differs, as with the width of a bit-field. */
static size_t first_difference(const struct vptrsan_class *left,
                               const struct vptrsan_class *right) {
  size_t row = 0, first_retyped = SIZE_MAX;
  for (struct pairs p = pairs_at(left, right, RUN_ORIGIN); next_pair(&p); row++) {
    if (p.run == RUN_ORIGIN)
      continue;
    /* A base's own rows show why its size differs. */
    const bool is_resized = p.a.size != p.b.size && !slice_is(p.a.kind, "base");
    if (!slice_equals(p.a.kind, p.b.kind) || p.a.offset != p.b.offset || is_resized ||
        !slice_equals(p.a.name, p.b.name))
      return row;
    if (!slice_equals(p.a.type, p.b.type))
      first_retyped = min_size(first_retyped, row);
  }
  return first_retyped;
}

/* A line too long for its column keeps its end, where a path has the file's name. */
static void print_cell(struct text *out, const struct layout_line *line, size_t width) {
  TEXT_ON_STACK(cell, CELL_BYTES * 4);
  print_line(&cell, line);
  const size_t head = width / 4, tail = width - head - 3;
  if (cell.size > width)
    text_add(out, "%.*s...%s", (int)head, cell.data, cell.data + cell.size - tail);
  else
    text_add(out, "%-*s", (int)width, cell.data);
}

static size_t widest_line(const struct vptrsan_class *c) {
  size_t widest = 16;
  struct slice text = layout_text(c);
  for (struct layout_line line; layout_next(&text, &line);) {
    TEXT_ON_STACK(cell, MAX_COLUMN + 1);
    print_line(&cell, &line);
    widest = max_size(widest, cell.size);
  }
  return widest;
}

void layout_print_difference(struct text *out, const struct vptrsan_class *left,
                             const struct vptrsan_class *right) {
  const size_t left_width = widest_line(left), right_width = widest_line(right);
  const size_t marked = first_difference(left, right);
  size_t row = 0;
  for (struct pairs p = pairs_at(left, right, RUN_ORIGIN); next_pair(&p); row++) {
    text_add(out, row == marked ? "  > " : "    ");
    print_cell(out, &p.a, left_width);
    text_add(out, " | ");
    print_cell(out, &p.b, right_width);
    if (row == marked)
      text_add(out, "  <- first difference");
    while (out->size && out->data[out->size - 1] == ' ')
      out->size--;
    text_add(out, "\n");
  }
}
