/* objects/layout.h: reads and prints the text of a class record, whose format is in abi.h.
 * It keeps no state, so the command-line tool shares it. */
#pragma once
#include "base/text.h"
#include "vptrsan/abi.h"

struct layout_line {
  struct slice kind; /* class, file, defined, size, base, vptr, member or slot. */
  uint64_t offset;   /* Or a slot's index, or the class's size. */
  uint64_t size;
  struct slice name, type;
};

/* Takes the next line off `text`, which starts as layout_text(). False at the end. */
bool layout_next(struct slice *text, struct layout_line *line);
struct slice layout_text(const struct vptrsan_class *c);
/* The first line of this kind; all zeroes if there is none. */
struct layout_line layout_find(const struct vptrsan_class *c, const char *kind);
struct slice layout_name(const struct vptrsan_class *c);
/* The signature of the function in a slot; empty if there is none. */
struct slice layout_slot(const struct vptrsan_class *c, uint64_t slot);

void layout_print(struct text *out, const struct vptrsan_class *c);
/* Side by side, with the first difference marked. */
void layout_print_difference(struct text *out, const struct vptrsan_class *left,
                             const struct vptrsan_class *right);
