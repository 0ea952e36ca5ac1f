/* entry/linux/precedence.c: makes this library's definitions win, whatever the order of the link.
 *
 * Link flags cannot ensure that. pkg-config's flags come wherever the build puts them, LD_PRELOAD
 * comes before everything, and clang puts libFuzzer's C++ library ahead of every input. */
#include "entry/linux/precedence.h"
#include "base/bytes.h"
#include "entry/linux/other_allocator.h"
#include "os/symbols.h"

static const char *const allocators[] = {"libjemalloc", "libtcmalloc", "libmimalloc",
                                         "libtbbmalloc", NULL};
static const char *const cxx_libraries[] = {"libstdc++.so", "libc++.so", "libc++abi.so", NULL};
static const char *const interfaces[] = {"__asan_", "__lsan_", "__sanitizer_", NULL};

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (struct slice rest = slice_of(text); *prefixes; prefixes++)
    if (slice_consume(&rest, *prefixes))
      return true;
  return false;
}

static const char *file_name(const symbols_module *module) {
  const char *name = module->path;
  for (const char *at = name; *at; at++)
    if (*at == '/')
      name = at + 1;
  return name;
}

static void redirect_any(const char *name, uintptr_t address, void *module) {
  symbols_redirect(module, name, address);
}

static void redirect_stub(const char *name, uintptr_t address, void *module) {
  if (starts_with_any(name, interfaces) && symbols_is_weak(module, name))
    symbols_redirect(module, name, address);
}

struct walk {
  symbols_module self;
  bool has_passed_self;
};

/* The modules come in the order in which the loader searches them. */
static bool visit_module(const symbols_module *module, void *context) {
  struct walk *walk = context;
  walk->has_passed_self |= module->segments == walk->self.segments;
  const bool is_allocator = starts_with_any(file_name(module), allocators);
  if (is_allocator)
    other_allocator_adopt(module);
  const bool yields = is_allocator || starts_with_any(file_name(module), cxx_libraries);
  if (!walk->has_passed_self)
    symbols_for_each_export(&walk->self, yields ? redirect_any : redirect_stub, (void *)module);
  return false;
}

void precedence_take(void) {
  struct walk walk = {0};
  if (symbols_find_module((uintptr_t)allocators, &walk.self))
    symbols_any_module(visit_module, &walk);
}
