/* tool/bugs.c: merges reports into distinct bugs. */
#include "tool/bugs.h"

#include "common/memory.h"
#include "tool/log.h"
#include <stdlib.h>
#include <string.h>

static char *identify(const json_t *report) {
  const json_t *location = json_object_get(report, "location");
  /* A known line identifies the place without the function's name, because one line of a template
   * belongs to many functions. */
  char *place = log_line(location)
                    ? memory_format("%s:%lld", log_text(location, "file"), log_line(location))
                    : log_place(location);
  char *identity =
      memory_format("%s\n%s\n%s", place, log_text(report, "kind"), log_text(report, "class"));
  free(place);
  return identity;
}

/* Returns the bug with this identity, adding it if it is new. Returns null if the set is full. */
static struct bug *find_or_add(struct bugs *bugs, const char *identity, json_t *report) {
  if (!bugs->positions)
    bugs->positions = memory_require(json_object());
  const json_t *position = json_object_get(bugs->positions, identity);
  if (position)
    return &bugs->items[json_integer_value(position)];
  if (bugs->count == BUGS_MAX)
    return NULL;
  json_object_set_new(bugs->positions, identity, memory_require(json_integer(bugs->count)));
  bugs->items[bugs->count] = (struct bug){json_incref(report), memory_require(json_object()), 0};
  return &bugs->items[bugs->count++];
}

void bugs_add(struct bugs *bugs, json_t *report) {
  char *identity = identify(report);
  struct bug *bug = find_or_add(bugs, identity, report);
  free(identity);
  if (!bug) {
    bugs->reports_left_out++;
    return;
  }
  bugs->reports++;
  bug->count++;
  if (*log_text(report, "program"))
    json_object_set_new(bug->programs, log_text(report, "program"), json_true());
}

/* Orders bugs by falling count, and then by identity, so that the output does not depend on the
 * order in which tests ran. */
static int compare(const void *left, const void *right) {
  const struct bug *a = left, *b = right;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  char *first = identify(a->report), *second = identify(b->report);
  const int order = strverscmp(first, second);
  free(first);
  free(second);
  return order;
}

void bugs_sort(struct bugs *bugs) { qsort(bugs->items, bugs->count, sizeof *bugs->items, compare); }
