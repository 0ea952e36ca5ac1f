/* tool/layouts.c: `vptrsan layouts`, which compares class definitions between files. */
#include "common/memory.h"
#include "objects/layout.h"
#include "tool/options.h"
#include "tool/print.h"
#include "tool/scan.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: vptrsan layouts [--class NAME] FILE...\n"
    "\n"
    "Reads instrumented objects, archives, libraries and executables without running them, and\n"
    "lists the classes on whose layout they disagree. A struct without a vptr counts only if the\n"
    "files share a function that takes it.\n"
    "\n"
    "  --class NAME   Print that class's layout and vtable instead, once for each definition.\n"
    "                 NAME is qualified, as in game::Monster.\n"
    "\n"
    "The exit status is 0 if all agree, 1 if some disagree, and 2 after an error.\n";

/* Draws `left`, or with `right` the two side by side. */
static void draw(const struct vptrsan_class *left, const struct vptrsan_class *right) {
  for (size_t capacity = 1 << 16;; capacity *= 2) {
    struct text text = {.data = memory_require(calloc(capacity + 1, 1)), .capacity = capacity};
    if (right)
      layout_print_difference(&text, left, right);
    else
      layout_print(&text, left);
    bool fits = text.size < capacity / 2; /* A text that ran out of room is nearly full. */
    if (fits)
      print_escaped(stdout, "%.*s\n", (int)text.size, text.data);
    free(text.data);
    if (fits)
      return;
  }
}

static bool is_internal(const struct definition *definition) {
  return definition->record->flags & VPTRSAN_CLASS_IS_INTERNAL;
}

static const char *name_of(const struct definition *definition) {
  return vptrsan_class_string(definition->record, definition->record->name);
}

/* Returns the first definition from `first` on that precedes `later` and disagrees with it. */
static const struct definition *find_rival(const struct definition *first,
                                           const struct definition *later) {
  for (; first < later && !is_internal(later); first++)
    if (!is_internal(first) && !vptrsan_layouts_agree(vptrsan_class_subobjects(first->record),
                                                      vptrsan_class_subobjects(later->record)))
      return first;
  return NULL;
}

/* Returns whether any of one class's definitions disagree. */
static bool compare_group(const struct definition *first, const struct definition *end) {
  bool disagree = false;
  for (const struct definition *later = first; later < end; later++) {
    const struct definition *rival = find_rival(first, later);
    if (!rival)
      continue;
    const char *name = name_of(rival);
    if (strcmp(rival->origin, later->origin) == 0)
      print_escaped(stdout, "%s has two definitions in %s:\n", name, later->origin);
    else
      print_escaped(stdout, "%s differs between %s (left) and %s (right):\n", name, rival->origin,
                    later->origin);
    draw(rival->record, later->record);
    disagree = true;
  }
  return disagree;
}

static void print_struct_dispute(const struct struct_dispute *dispute, void *count) {
  print_escaped(stdout, "%s differs between %s (left) and %s (right), which share %s:\n",
                layout_name(dispute->layouts[0]).data, dispute->origins[0], dispute->origins[1],
                dispute->function ? dispute->function : "a function");
  draw(dispute->layouts[0], dispute->layouts[1]);
  ++*(size_t *)count;
}

static int compare_all(struct catalog *catalog) {
  size_t disputed = 0, classes = structs_compare(&catalog->plain, print_struct_dispute, &disputed);
  for (size_t first = 0, end; first < catalog->count; first = end, classes++) {
    end = catalog_group_end(catalog, first);
    disputed += compare_group(catalog->definitions + first, catalog->definitions + end);
  }
  printf("The files disagree on %zu of %zu %s.\n", disputed, classes,
         classes == 1 ? "class" : "classes");
  return disputed ? STATUS_FOUND : 0;
}

/* Unrelated structs may share a name, so two definitions of one are no disagreement in themselves.
 */
static bool show_struct(const struct structs *all, const char *name) {
  const struct vptrsan_identity *shown = NULL;
  for (size_t i = 0; i < all->layout_count; i++) {
    const struct vptrsan_identity *own = vptrsan_class_subobjects(all->layouts[i]);
    bool is_wanted = slice_is(layout_name(all->layouts[i]), name);
    for (size_t earlier = 0; is_wanted && earlier < i; earlier++)
      is_wanted = memcmp(own, vptrsan_class_subobjects(all->layouts[earlier]), sizeof *own) != 0;
    if (is_wanted) {
      draw(all->layouts[i], NULL);
      shown = own;
    }
  }
  return shown;
}

static int show_class(const struct catalog *catalog, const char *name) {
  bool found = show_struct(&catalog->plain, name), disagree = false;
  for (size_t first = 0, end; first < catalog->count; first = end) {
    end = catalog_group_end(catalog, first);
    for (size_t i = first; i < end; i++) {
      const struct definition *definition = &catalog->definitions[i];
      if (strcmp(name_of(definition), name) != 0)
        continue;
      print_escaped(stdout, "%s in %s:\n", name, definition->origin);
      draw(definition->record, NULL);
      found = true;
      disagree |= find_rival(catalog->definitions + first, definition) != NULL;
    }
  }
  if (!found) {
    print_escaped(stderr,
                  "vptrsan: error: no layout of '%s' in these files; they record the polymorphic "
                  "classes that they use and the structs that they share, by qualified name\n",
                  name);
    return STATUS_ERROR;
  }
  if (disagree)
    puts("These definitions disagree.");
  return disagree ? STATUS_FOUND : 0;
}

int layouts_main(char **arguments) {
  const char *name = NULL;
  options_parse(arguments, (struct tool_option[]){{"--class", &name}, {0}}, usage);
  if (!*arguments)
    errx(STATUS_ERROR, "error: layouts needs a file; see vptrsan layouts --help");

  struct catalog catalog = {0};
  bool all_read = true, any_read = false;
  for (; *arguments; arguments++) {
    bool read = scan_file(*arguments, &catalog);
    all_read &= read;
    any_read |= read;
  }
  if (catalog.without_layout)
    warnx("note: class records that have no layout to compare: %zu; the bare pass plugin writes "
          "only names, so build with vptrsan-clang++",
          catalog.without_layout);
  catalog_group(&catalog);

  int status = STATUS_ERROR;
  if (any_read)
    status = name ? show_class(&catalog, name) : compare_all(&catalog);
  catalog_free(&catalog);
  if (fflush(stdout) != 0 || ferror(stdout))
    err(STATUS_ERROR, "error: cannot write the output");
  return all_read ? status : STATUS_ERROR;
}
