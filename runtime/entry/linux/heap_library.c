/* entry/linux/heap_library.c: the heap library's start, and its part in exit. */
#include "entry/linux/heap_library.h"
#include "base/options.h"
#include "check/access.h"
#include "entry/abi/faults.h"
#include "entry/linux/core_library.h"
#include "entry/linux/entries.h"
#include "entry/linux/fork.h"
#include "entry/linux/intercept.h"
#include "entry/linux/precedence.h"
#include "heap/heap.h"
#include "os/modules.h"
#include "os/output.h"
#include "stack/fake_stack.h"
#include "stats/hooks.h"
#include <dlfcn.h>
#include <link.h>

bool heap_library_has_started, heap_library_owns_malloc;

/* Instrumented ifunc resolvers run before every constructor. The loader relocates a library before
 * its users, so a resolver of our own runs earlier still. */
static void already_mapped(void) {}
__attribute__((used)) static void (*map_addresses(void))(void) {
  shadow_map();
  heap_reserve();
  return already_mapped;
}
/* Clang 19 would export it if it were static. */
void mapped_by_resolver(void) __attribute__((ifunc("map_addresses"), visibility("hidden")));
__attribute__((used)) static void (*const force_resolver)(void) = mapped_by_resolver;

static void on_tuning(size_t quarantine_bytes, bool is_objects_mode) {
  heap_set_quarantine(quarantine_bytes);
  access_skips_reads = is_objects_mode;
}

static bool at_exit(void) {
  statistics_finish();
  return leak_check_at_exit();
}

/* Only a library that came with the executable can come before libc. */
static bool was_loaded_late(void) {
  const struct link_map *map = _r_debug.r_map;
  while (map && map->l_ld != _DYNAMIC && !slice_contains(slice_of(map->l_name), "/libc.so"))
    map = map->l_next;
  return !map || map->l_ld != _DYNAMIC;
}

void heap_library_start(void) {
  heap_library_has_started = true;
  cache_start(thread_arrange_cleanup);
  faults_set_queries((struct memory_queries){access_classify, access_locate});
  core_start();
  heap_start();
  core_set_hooks((struct core_hooks){on_tuning, at_exit});
  statistics_start();
  hooks_start();
  if (!was_loaded_late())
    precedence_take();
}

bool heap_library_provides(const char *name) {
  struct module self;
  void *const address = dlsym(RTLD_DEFAULT, name);
  if (modules_find((uintptr_t)&heap_library_has_started, &self) &&
      is_within((uintptr_t)address, self.begin, self.end - self.begin))
    return true;
  /* A non-PIE executable that takes a function's address has a stub stand for it. */
  Dl_info info;
  const Elf64_Sym *symbol = NULL;
  return address && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_shndx == SHN_UNDEF && !was_loaded_late();
}

const char *heap_library_definer_of(const char *name) {
  struct module definer;
  return modules_find((uintptr_t)dlsym(RTLD_DEFAULT, name), &definer) && definer.path[0]
             ? definer.path
             : "the program";
}

static void tell_heap_is_unchecked(void) {
  static bool has_told;
  struct module self = {.path = ""};
  modules_find((uintptr_t)&has_told, &self);
  if (was_loaded_late())
    output_unchecked(
        &has_told,
        "heap overflows, uses after free and leaks are not checked, because the program was not "
        "linked with vptrsan. To check them, run it with LD_PRELOAD=%s",
        self.path);
  else
    output_unchecked(&has_told,
                     "heap overflows, uses after free and leaks are not checked, because %s has "
                     "its own malloc. To check them, link without that allocator or sanitizer.",
                     heap_library_definer_of(heap_library_provides("malloc") ? "free" : "malloc"));
}

__attribute__((constructor)) static void construct(void) {
  heap_library_ensure_started();
  intercept_resolve_all();
  heap_library_owns_malloc = heap_library_provides("malloc") && heap_library_provides("free");
  if (!heap_library_owns_malloc)
    tell_heap_is_unchecked();
  new_delete_start();
  fork_start();
  fake_stack_start(thread_arrange_cleanup);
  if (!options.detect_stack_use_after_return)
    fake_stack_disable();
  thread_start_main();
  /* UBSan's runtime, which libFuzzer brings, has a sigaction that calls the next one: ours. */
  if (!was_loaded_late())
    signals_start();
}

void __vptrsan_add_full_mode(struct vptrsan_module *module) {
  core_note_code(CODE_FULL_MODE);
  if (module->abi_version == VPTRSAN_ABI_VERSION)
    globals_poison(module);
}

void __vptrsan_remove_full_mode(struct vptrsan_module *module) {
  struct module file;
  if (modules_find((uintptr_t)module, &file) && file.path[0]) /* The executable never goes. */
    globals_unpoison(module);
}
