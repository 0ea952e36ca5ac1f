/* tool/heap_text.c: prints one look at a running program's heap for a reader. */
#include "tool/heap_text.h"

#include "common/memory.h"
#include "tool/log.h"
#include "tool/paths.h"
#include "tool/print.h"
#include <stdlib.h>

enum { FRAMES_SHOWN = 4 };

struct list_style {
  const char *title, *growth_title, *member, *unit, *grown_unit;
};

static int compare_by(const void *left, const void *right, void *member) {
  const json_int_t a = log_number(*(const json_t *const *)left, member),
                   b = log_number(*(const json_t *const *)right, member);
  return (a < b) - (a > b);
}

/* Prints the program's own frames, or the library's if the stack has no others. */
static void print_frames(const json_t *stack, const char *indent) {
  char *folder = paths_current_folder();
  size_t shown = 0, i;
  const json_t *frame;
  for (int round = 0; round < 2 && !shown; round++)
    json_array_foreach(stack, i, frame) {
      if (shown == FRAMES_SHOWN || (!round && log_is_standard(frame)))
        continue;
      char *place = log_short_place(frame, folder);
      print_escaped(stdout, "%s%s\n", shown++ ? "                             from " : indent,
                    place);
      free(place);
    }
  if (!shown)
    printf("%san unknown place\n", indent);
  free(folder);
}

static void print_entry(const json_t *entry, const struct list_style *style, bool shows_growth) {
  printf(shows_growth ? "%+12lld %+10lld  " : "%12lld %10lld  ",
         log_number(entry, shows_growth ? "grown_bytes" : "bytes"),
         log_number(entry, shows_growth ? style->grown_unit : style->unit));
  const json_t *stack = json_object_get(entry, "stack");
  const char *name = log_text(entry, "class");
  const bool is_indirect = json_is_true(json_object_get(entry, "indirect"));
  if (!stack) {
    print_escaped(stdout, "%s\n", name);
    return;
  }
  print_escaped(stdout, "%s%s%s", name, *name ? ", " : "", is_indirect ? "held by a leak, " : "");
  print_frames(stack, "allocated at ");
}

static void print_list(const json_t *look, const struct list_style *style, bool shows_growth,
                       size_t top) {
  const json_t *list = json_object_get(look, style->member), *entry;
  const json_t **entries =
      (const json_t **)memory_require(calloc(json_array_size(list) + 1, sizeof *entries));
  char *order = shows_growth ? "grown_bytes" : "bytes";
  size_t count = 0, i;
  json_array_foreach(list, i, entry) if (!shows_growth || log_number(entry, order) > 0 ||
                                         log_number(entry, style->grown_unit) > 0)
      entries[count++] = entry;
  qsort_r((void *)entries, count, sizeof *entries, compare_by, order);
  if (count)
    printf("\n%s:\n%12s %10s\n", shows_growth ? style->growth_title : style->title, "bytes",
           style->unit);
  for (i = 0; i < count && i < top; i++)
    print_entry(entries[i], style, shows_growth);
  if (count > top)
    printf("%25s%zu more; --top shows them\n", "", count - top);
  free((void *)entries);
}

static void print_total(const json_t *look, const char *title, const char *prefix,
                        bool shows_growth) {
  json_int_t numbers[4];
  for (int i = 0; i < 4; i++) {
    char *member =
        memory_format("%s%s%s", i < 2 ? "" : "grown_", prefix, i % 2 ? "blocks" : "bytes");
    numbers[i] = log_number(look, member);
    free(member);
  }
  printf("%-12s %lld bytes in %lld block%s", title, numbers[0], numbers[1],
         print_plural((size_t)numbers[1]));
  if (shows_growth)
    printf(" (%+lld bytes and %+lld blocks since the last look)", numbers[2], numbers[3]);
  putchar('\n');
}

void heap_text_print(const json_t *look, bool shows_growth, size_t top) {
  static const struct list_style lists[] = {
      {"Live objects by class", "Classes that have grown", "classes", "objects", "grown_objects"},
      {"Live blocks by stack", "Stacks that have grown", "holders", "blocks", "grown_blocks"},
      {"Leaks so far", "Leaks that have grown", "leaks", "blocks", "grown_blocks"}};
  print_escaped(stdout, "%s== Process %lld (%s) at %.1f s, paused for %.1f ms\n",
                shows_growth ? "\n" : "", log_number(look, "pid"), log_text(look, "program"),
                (double)log_number(look, "time_ms") / 1000,
                (double)log_number(look, "pause_us") / 1000);
  print_total(look, "Live:", "", shows_growth);
  if (*log_text(look, "leaks_unknown"))
    print_escaped(stdout, "Leaked:      not known, because %s\n", log_text(look, "leaks_unknown"));
  else
    print_total(look, "Leaked:", "leaked_", shows_growth);
  printf("Quarantined: %lld bytes\nResident:    %lld bytes in the whole process\n",
         log_number(look, "quarantined_bytes"), log_number(look, "resident_bytes"));
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    print_list(look, &lists[i], shows_growth, top);
}
