/* members/unchecked_code.c: looks for uninstrumented code that could know a class.
 *
 * The program's own code could know any class that a header defines. An installed package could
 * know only the classes in whose scope it exports a function, and the standard library's. */
#include "members/unchecked_code.h"
#include "objects/layout.h"
#include "objects/vtables.h"
#include "os/files.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include "os/process.h"
#include "os/symbols.h"
#include "shadow/instrumented.h"

enum { PATH_BYTES = 1024, ANSWER_BITS = 8 };

/* A set of the functions that instrumented code, or any shared library, defines. */
struct definitions {
  vptrsan_symbol *hashes;
  size_t capacity, count;
};

static vptrsan_symbol *place_of(const struct definitions *set, vptrsan_symbol hash) {
  size_t at = (hash * HASH_MULTIPLIER >> 32) % set->capacity;
  while (set->hashes[at] && set->hashes[at] != (hash | 1))
    at = (at + 1) % set->capacity;
  return &set->hashes[at];
}

/* While the set has no memory, this only counts. */
static void define(struct definitions *set, vptrsan_symbol hash) {
  if (++set->count < set->capacity)
    *place_of(set, hash) = hash | 1;
}

static void define_export(const char *name, uintptr_t address, void *set) {
  (void)address;
  define(set, vptrsan_symbol_hash(name, slice_of(name).size));
}

static bool define_exports(const symbols_module *module, void *set) {
  if (module->path[0])
    symbols_for_each_export(module, define_export, set);
  return false;
}

#define FOR_EACH_SYMBOL(symbol, first)                                                             \
  for (const struct vptrsan_module *module = (first); module; module = module->next)               \
    for (const vptrsan_symbol *symbol = module->symbols.begin;                                     \
         (const void *)(symbol) < module->symbols.end; (symbol)++)

static void define_all(struct definitions *set) {
  set->count = 0;
  symbols_any_module(define_exports, set);
  bool is_outermost;
  FOR_EACH_SYMBOL(symbol, instrumented_lock(&is_outermost)) {
    if (*symbol % VPTRSAN_SYMBOL_KINDS == VPTRSAN_SYMBOL_DEFINED)
      define(set, *symbol);
  }
  instrumented_unlock(is_outermost);
}

enum linked_code { LINKED_IS_KNOWN = 1, LINKED_OWN = 2, LINKED_SYSTEM = 4, LINKED_MAIN = 8 };

/* Finds the uninstrumented object files that share a module with instrumented ones. They define the
 * functions that instrumented code calls, and that neither it nor a shared library defines. */
static unsigned find_linked_code(void) {
  struct definitions set = {0};
  define_all(&set);
  set.capacity = 2 * set.count + KB;
  set.hashes = pages_map(set.capacity * sizeof *set.hashes);
  if (!set.hashes)
    return LINKED_OWN;
  define_all(&set);
  unsigned found = LINKED_IS_KNOWN;
  bool is_outermost;
  FOR_EACH_SYMBOL(symbol, instrumented_lock(&is_outermost)) {
    const unsigned kind = *symbol % VPTRSAN_SYMBOL_KINDS;
    if (kind != VPTRSAN_SYMBOL_DEFINED && !*place_of(&set, *symbol - kind))
      found |= kind == VPTRSAN_SYMBOL_CALLED ? LINKED_OWN : LINKED_SYSTEM;
  }
  instrumented_unlock(is_outermost);
  if (!*place_of(&set, vptrsan_symbol_hash("main", slice_of("main").size)))
    found |= LINKED_MAIN;
  pages_unmap(set.hashes, set.capacity * sizeof *set.hashes);
  return found;
}

static bool is_in_full_mode(const symbols_module *file) {
  bool is_outermost;
  const struct vptrsan_module *module = instrumented_lock(&is_outermost);
  while (module && !symbols_module_holds(file, (uintptr_t)module))
    module = module->next;
  const bool has_symbols = module && module->symbols.begin != module->symbols.end;
  instrumented_unlock(is_outermost);
  return has_symbols;
}

/* These build objects only where instrumented code tells them to. */
static bool is_language_runtime(struct slice path) {
  struct slice folder = path, file = slice_last(&folder, '/');
  return modules_is_cxx_library(path) || slice_consume(&file, "libclang_rt.") ||
         slice_consume(&file, "libvptrsan_") || slice_consume(&file, "linux-vdso.");
}

/* A package is in a system folder, or in a prefix of its own: a folder with `include` and `lib`
 * that does not hold the program. */
static bool is_installed_package(struct slice path) {
  struct slice rest = path;
  if (slice_consume(&rest, "/usr/") || slice_consume(&rest, "/lib/") ||
      slice_consume(&rest, "/lib64/"))
    return true;
  if (!slice_consume(&rest, "/") || slice_contains(path, "/../"))
    return false;
  for (slice_last(&path, '/'); slice_last(&path, '/').size && path.size;) {
    TEXT_ON_STACK(prefix, PATH_BYTES);
    text_add(&prefix, "%.*s/", SLICE_ARGS(path));
    struct slice program = slice_of(process_executable());
    if (slice_consume(&program, prefix.data))
      return false;
    text_add(&prefix, "include/.");
    const int folder = files_open(prefix.data);
    if (folder >= 0) {
      files_close(folder);
      return true;
    }
  }
  return false;
}

struct search {
  const struct vptrsan_class *c;
  bool exports_scope;
  struct text *culprit;
};

static void look_for_scope(const char *name, uintptr_t address, void *context) {
  (void)address;
  struct search *search = context;
  const unsigned flags = search->c->flags;
  search->exports_scope |= flags & VPTRSAN_CLASS_IS_STANDARD
                               ? flags & VPTRSAN_CLASS_IS_SYSTEM && vtables_is_mangled(name)
                               : vtables_shares_scope(name, layout_name(search->c));
}

static bool may_know_class(const symbols_module *module, void *context) {
  struct search *search = context;
  const struct slice path = slice_of(module->path[0] ? module->path : process_executable());
  if (is_language_runtime(path) || is_in_full_mode(module))
    return false;
  symbols_for_each_export(module, look_for_scope, search);
  if (!search->exports_scope &&
      (search->c->flags & VPTRSAN_CLASS_IS_PRIVATE || is_installed_package(path)))
    return false;
  text_add(search->culprit, "%.*s", SLICE_ARGS(path));
  return true;
}

static bool hash_module(const symbols_module *module, void *hash) {
  *(uint64_t *)hash =
      (*(uint64_t *)hash ^ module->bias ^ (uintptr_t)module->path) * HASH_MULTIPLIER;
  return false;
}

static bool search_for_builder(const struct vptrsan_class *c, bool was_built_here,
                               uint64_t modules) {
  static uint64_t
      known_linked; /* The hash of the modules, with enum linked_code in its low byte. */
  TEXT_ON_STACK(culprit, PATH_BYTES);
  if (!symbols_any_module(may_know_class, &(struct search){c, false, &culprit})) {
    if (c->flags & VPTRSAN_CLASS_IS_PRIVATE)
      return false;
    uint64_t linked = __atomic_load_n(&known_linked, __ATOMIC_RELAXED);
    if ((linked ^ modules) > UINT8_MAX || !(linked & LINKED_IS_KNOWN)) {
      linked = (modules & ~(uint64_t)UINT8_MAX) | find_linked_code();
      __atomic_store_n(&known_linked, linked, __ATOMIC_RELAXED);
    }
    /* A test framework's main builds none of the program's objects. If main is the program's own
     * and does, then the destroyed object shows it. */
    if (!(linked & LINKED_OWN) && !(linked & LINKED_MAIN && !was_built_here) &&
        !(linked & LINKED_SYSTEM && c->flags & VPTRSAN_CLASS_IS_SYSTEM))
      return false;
    text_add(&culprit, "an object file that was linked into the program");
  }
  static bool has_told;
  if (!(c->flags & VPTRSAN_CLASS_IS_SYSTEM))
    output_unchecked(
        &has_told,
        "a destroyed %.*s was used, but uninstrumented code may have built it again or "
        "renewed the pointer, so such uses are not reported. To check them, build %s "
        "with vptrsan.",
        SLICE_ARGS(layout_name(c)), culprit.data);
  return true;
}

bool unchecked_code_may_build(const struct vptrsan_class *c, bool was_built_here) {
  /* A search takes milliseconds. Each entry is the hash of a question, with the answer in bit 0. */
  static uint64_t answers[1 << ANSWER_BITS];
  if (c->flags & VPTRSAN_CLASS_IS_INTERNAL)
    return false;
  uint64_t modules = 1;
  symbols_any_module(hash_module, &modules);
  const uint64_t question = (modules ^ ((uintptr_t)c + was_built_here)) * HASH_MULTIPLIER;
  uint64_t *entry = &answers[question >> (64 - ANSWER_BITS)];
  uint64_t answer = __atomic_load_n(entry, __ATOMIC_RELAXED);
  if ((answer ^ question) > 1) {
    answer = (question & ~(uint64_t)1) | search_for_builder(c, was_built_here, modules);
    __atomic_store_n(entry, answer, __ATOMIC_RELAXED);
  }
  return answer & 1;
}
