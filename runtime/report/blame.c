/* report/blame.c: picks the one source line that best stands for a stack. */
#include "report/blame.h"
#include "base/text.h"

bool blame_is_standard(const struct location *where) {
  static const char *const libraries[] = {"/libc.so",      "/libstdc++.so", "/libc++.so",
                                          "/libc++abi.so", "/libgcc_s.so",  "/ld-linux",
                                          "/libvptrsan_"};
  struct slice function = where->function;
  for (size_t i = 0; i < COUNT_OF(libraries); i++)
    if (slice_contains(where->module, libraries[i]))
      return true;
  return slice_contains(where->file, "/include/c++/") || slice_is(function, "_start") ||
         (!where->line && slice_consume(&function, "std::"));
}

static bool is_programs_own(const struct location *where) {
  struct slice file = where->file;
  return where->line && !slice_consume(&file, "/usr/include/") && !blame_is_standard(where);
}

/* Recognises the forms Name::~Name(...), Name::Name(...) and Name<...>::Name(...). */
static bool is_constructor_or_destructor(struct slice function) {
  struct slice head = function;
  slice_last(&head, '(');
  const struct slice name = slice_last(&head, ':');
  TEXT_ON_STACK(owner, 256);
  text_add(&owner, "%.*s%c", SLICE_ARGS(name), slice_contains(head, ">:") ? '<' : ':');
  return slice_contains(function, "::~") || (name.size && slice_contains(head, owner.data));
}

static struct location blame(const uintptr_t *frames, size_t depth,
                             bool skips_constructors_and_destructors) {
  struct location fallback = {0};
  for (size_t i = 0; i < depth; i++)
    for (struct symbols s = symbolize(frames[i] - 1); symbolize_next(&s);) {
      const bool is_own = is_programs_own(&s.location);
      if (is_own && !(skips_constructors_and_destructors &&
                      is_constructor_or_destructor(s.location.function)))
        return s.location;
      if (!fallback.pc || (is_own && !is_programs_own(&fallback)))
        fallback = s.location;
    }
  return fallback;
}

struct location blame_fault(const uintptr_t *frames, size_t depth) {
  return blame(frames, depth, false);
}

struct location blame_event(const uintptr_t *frames, size_t depth) {
  return blame(frames, depth, true);
}
