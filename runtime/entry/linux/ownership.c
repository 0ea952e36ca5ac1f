/* entry/linux/ownership.c: asks the loader whose definition of a function the process uses. */
#include "entry/linux/ownership.h"
#include "base/bits.h"
#include "os/modules.h"
#include "os/output.h"
#include <dlfcn.h>
#include <link.h>

bool ownership_has_malloc;

/* Only a library that was loaded with the executable can come before libc in this list. */
bool ownership_was_loaded_late(void) {
  const struct link_map *map = _r_debug.r_map;
  while (map && map->l_ld != _DYNAMIC && !slice_contains(slice_of(map->l_name), "/libc.so"))
    map = map->l_next;
  return !map || map->l_ld != _DYNAMIC;
}

bool ownership_is_ours(const char *name) {
  struct module self;
  void *const address = dlsym(RTLD_DEFAULT, name);
  if (modules_find((uintptr_t)&ownership_has_malloc, &self) &&
      is_within((uintptr_t)address, self.begin, self.end - self.begin))
    return true;
  /* If a non-PIE executable takes a function's address, the look-up finds a stub in the executable,
   * which leads to the first real definition. */
  Dl_info info;
  const Elf64_Sym *symbol = NULL;
  return address && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_shndx == SHN_UNDEF && !ownership_was_loaded_late();
}

const char *ownership_definer_of(const char *name) {
  struct module definer;
  return modules_find((uintptr_t)dlsym(RTLD_DEFAULT, name), &definer) && definer.path[0]
             ? definer.path
             : "the program";
}

static void tell_heap_is_unchecked(void) {
  static bool has_told;
  struct module self = {.path = ""};
  modules_find((uintptr_t)&has_told, &self);
  if (ownership_was_loaded_late())
    output_unchecked(
        &has_told,
        "heap overflows, uses after free and leaks are not checked, because the program was not "
        "linked with vptrsan. To check them, run it with LD_PRELOAD=%s",
        self.path);
  else
    output_unchecked(&has_told,
                     "heap overflows, uses after free and leaks are not checked, because %s has "
                     "its own malloc. To check them, link without that allocator or sanitizer.",
                     ownership_definer_of(ownership_is_ours("malloc") ? "free" : "malloc"));
}

void ownership_start(void) {
  ownership_has_malloc = ownership_is_ours("malloc") && ownership_is_ours("free");
  if (!ownership_has_malloc)
    tell_heap_is_unchecked();
}
