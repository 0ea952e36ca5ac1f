/* report/describe_conflict.c: words two definitions of a struct or a variable that disagree. */
#include "report/describe_conflict.h"
#include "objects/layout.h"
#include "os/process.h"
#include "report/describe_place.h"

static const char *path_of(const char *module) { return module[0] ? module : process_executable(); }

static void describe_layouts(struct finding *f, const struct conflict *conflict) {
  f->class_name = layout_name(conflict->layouts[0]);
  text_add(&f->words, "Two files share %s%s, but define the %.*s that it works on differently.",
           conflict->function ? "the function " : "a function", conflict->function,
           SLICE_ARGS(f->class_name));
  f->sentence = finding_take_words(f);
  text_add(&f->words, "The definition in %s is on the left, and the one in %s on the right:\n",
           path_of(conflict->modules[0]), path_of(conflict->modules[1]));
  layout_print_difference(&f->words, conflict->layouts[0], conflict->layouts[1]);
  finding_add_text(f);
}

static void describe_variables(struct finding *f, const struct conflict *conflict) {
  const struct place first = {.kind = PLACE_GLOBAL, .name = conflict->variables[1].description};
  f->class_name = describe_variable_name(&first);
  text_add(&f->words,
           "Two modules define '%.*s', and the loader has given both the same storage. %s",
           SLICE_ARGS(f->class_name),
           conflict->variables[0].size != conflict->variables[1].size
               ? "The definitions differ in size."
               : "Each module constructs or destroys it.");
  f->sentence = finding_take_words(f);
  for (size_t i = 0; i < 2; i++)
    text_add(&f->words, "%s has the %lu-byte %s.\n", path_of(conflict->modules[i]),
             conflict->variables[i].size,
             conflict->variables[i].description ? conflict->variables[i].description
                                                : "variable that is in use");
  finding_add_text(f);
}

void describe_conflict(struct finding *f) {
  if (f->fault->conflict->layouts[0])
    describe_layouts(f, f->fault->conflict);
  else
    describe_variables(f, f->fault->conflict);
}
