/* report/suppressions.c: loads the suppression rules, and matches findings against them. */
#include "report/suppressions.h"
#include "base/options.h"
#include "os/files.h"
#include "os/output.h"
#include "os/process.h"
#include "report/rules.h"
#include "trace/symbolize.h"
#include <errno.h>
#include <sanitizer/lsan_interface.h>

/* No public header declares this hook. */
const char *__asan_default_suppressions(void);
#pragma weak __asan_default_suppressions
#pragma weak __lsan_default_suppressions

static struct rules rules;

static void add_rules(struct slice text, const char *origin) {
  rules.capacity = SUPPRESSIONS_MAX_RULES;
  pages_reserve_once((void **)&rules.rules, rules.capacity * sizeof *rules.rules, "suppressions");
  TEXT_ON_STACK(error, 512);
  const size_t first = rules.count;
  if (!rules_parse(&rules, text, origin, &error))
    output_die("%s", error.data);
  for (const struct rule *rule = rules.rules + first; rule < rules.rules + rules.count; rule++) {
    error.size = 0;
    if (rules_find_doubt(rule, &error))
      output_notice("%s:%u: %s", origin, rule->line, error.data);
  }
}

void suppressions_load_programs_own(void) {
  if (__asan_default_suppressions)
    add_rules(slice_of(__asan_default_suppressions()), "__asan_default_suppressions");
  if (__lsan_default_suppressions)
    add_rules(slice_of(__lsan_default_suppressions()), "__lsan_default_suppressions");
}

/* As with AddressSanitizer, a relative path may also start at the executable's folder. */
static int read_file(const char *path, struct text *file) {
  const int error = files_read(path, file);
  if (error != -ENOENT || path[0] == '/')
    return error;
  struct slice folder = slice_of(process_executable());
  slice_last(&folder, '/');
  TEXT_ON_STACK(beside, OPTION_PATH_MAX);
  text_add_raw(&beside, folder);
  text_add(&beside, "/");
  text_add_raw(&beside, slice_of(path));
  return files_read(beside.data, file);
}

void suppressions_load(const char *path) {
  if (!path[0])
    return;
  char *origin = pages_reserve(OPTION_PATH_MAX + SUPPRESSIONS_MAX_BYTES + 2, "suppressions");
  bytes_copy(origin, path, slice_of(path).size);
  struct text file = {origin + OPTION_PATH_MAX, 0, SUPPRESSIONS_MAX_BYTES + 2};
  const int error = read_file(path, &file);
  if (error)
    output_die("cannot read suppressions=%s: %s", path, files_error(error));
  if (file.size > SUPPRESSIONS_MAX_BYTES)
    output_die("suppressions=%s is larger than the limit of %d bytes", path,
               SUPPRESSIONS_MAX_BYTES);
  if (slice_of(file.data).size < file.size)
    output_die("suppressions=%s has zero bytes in it; save it as UTF-8", path);
  add_rules(text_slice(&file), origin);
}

static bool field_matches(const struct rule *rule, enum rule_field field, struct slice text) {
  return (rule->field == FIELD_ANY || rule->field == field) &&
         rules_pattern_matches(rule->pattern, text);
}

static bool stack_matches(const struct rule *rule, const uintptr_t *frames, size_t depth) {
  /* Names are looked up even with symbolize=0. AFL++ sets that option, and it must not bring
   * suppressed bugs back. */
  const bool needs_names = rule->field != FIELD_MODULE;
  for (size_t i = 0; i < depth && rule->field != FIELD_CLASS; i++)
    for (struct symbols s = symbolize_if(needs_names, frames[i] - 1); symbolize_next(&s);)
      if (field_matches(rule, FIELD_FUNCTION, s.location.function) ||
          field_matches(rule, FIELD_FILE, s.location.file) ||
          field_matches(rule, FIELD_MODULE, s.location.module))
        return true;
  return false;
}

static bool has_rule_for_frames(bool of_leaks) {
  for (const struct rule *rule = rules.rules; rule < rules.rules + rules.count; rule++)
    if ((rule->kind == KIND_MEMORY_LEAK) == of_leaks && rule->field != FIELD_CLASS)
      return true;
  return false;
}

bool suppressions_have_leak_rule(void) { return has_rule_for_frames(true); }

bool suppressions_have_history_rule(void) { return has_rule_for_frames(false); }

static bool names_allocator(const struct rule *rule, struct slice allocator) {
  return rule->kind == KIND_MEMORY_LEAK && field_matches(rule, FIELD_FUNCTION, allocator);
}

bool suppressions_name_an_allocator(void) {
#define NEW_FORMS(name)                                                                            \
  name "(unsigned long);" name "(unsigned long, std::nothrow_t const&);" name                      \
       "(unsigned long, std::align_val_t);" name                                                   \
       "(unsigned long, std::align_val_t, std::nothrow_t const&);"
  static const char allocators[] =
      "malloc;calloc;realloc;reallocarray;memalign;aligned_alloc;posix_memalign;valloc;pvalloc;"
      "strdup;strndup;" NEW_FORMS("operator new") NEW_FORMS("operator new[]");
  for (const struct rule *rule = rules.rules; rule < rules.rules + rules.count; rule++)
    for (struct slice list = slice_of(allocators); list.size;)
      if (names_allocator(rule, slice_next(&list, ';')))
        return true;
  return false;
}

static bool rule_matches(const struct rule *rule, const struct finding *f) {
  /* ASan's word for both kinds is odr_violation, which is read as the first. */
  if (rule->kind != KIND_ANY && rule->kind != f->kind &&
      (rule->kind != KIND_LAYOUT_MISMATCH || f->kind != KIND_ODR_VIOLATION))
    return false;
  if (field_matches(rule, FIELD_CLASS, f->class_name) ||
      (f->fault && field_matches(rule, FIELD_FUNCTION, slice_of(f->fault->function))) ||
      names_allocator(rule, f->allocator) || stack_matches(rule, f->frames, f->depth))
    return true;
  for (const struct section *section = f->sections; section < f->sections + f->section_count;
       section++)
    if (section->trace && stack_matches(rule, section->trace->frames, section->trace->depth))
      return true;
  return false;
}

bool suppressions_match(const struct finding *f) {
  bool is_suppressed = false;
  /* Every rule is tried, so that none that applies is listed as unused. */
  for (struct rule *rule = rules.rules; rule < rules.rules + rules.count; rule++)
    if ((!is_suppressed || !rule->is_used) && rule_matches(rule, f))
      is_suppressed = rule->is_used = true;
  return is_suppressed;
}

void suppressions_print_unused(void) {
  for (const struct rule *rule = rules.rules; rule < rules.rules + rules.count; rule++)
    if (!rule->is_used)
      output_notice("unused suppression at %s:%u: %.*s", rule->origin, rule->line,
                    SLICE_ARGS(rule->pattern));
}
