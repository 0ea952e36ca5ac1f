/* os/linux/find_object.c: calls glibc's _dl_find_object, or does its work with the loader's lock.
 */
#include "os/linux/find_object.h"
#include "base/bits.h"
#include "os/c_library.h"
#include "os/pages.h"
#include <dlfcn.h>

static int (*from_glibc)(uintptr_t address, struct found_object *found);

__attribute__((constructor(101))) static void look_up(void) {
  if (c_library_is_at_least("2.35"))
    from_glibc = (__typeof__(from_glibc))dlvsym(RTLD_DEFAULT, "_dl_find_object", "GLIBC_2.35");
}

struct search {
  uintptr_t address;
  struct found_object *found;
};

static int match_module(struct dl_phdr_info *module, size_t size, void *context) {
  (void)size;
  const struct search *search = context;
  struct found_object object = {.begin = UINTPTR_MAX};
  for (const Elf64_Phdr *at = module->dlpi_phdr; at < module->dlpi_phdr + module->dlpi_phnum;
       at++) {
    const uintptr_t begin = module->dlpi_addr + at->p_vaddr;
    if (at->p_type == PT_GNU_EH_FRAME)
      object.eh_frame_header = begin;
    if (at->p_type == PT_LOAD) {
      object.begin = min_size(object.begin, round_down(begin, PAGE_BYTES));
      object.end = max_size(object.end, begin + at->p_memsz);
    }
  }
  if (search->address < object.begin || search->address >= object.end)
    return 0;
  for (object.map = _r_debug.r_map; object.map && object.map->l_name != module->dlpi_name;)
    object.map = object.map->l_next;
  *search->found = object;
  return object.map != NULL;
}

int find_object(uintptr_t address, struct found_object *found) {
  if (likely(from_glibc))
    return from_glibc(address, found);
  return dl_iterate_phdr(match_module, &(struct search){address, found}) ? 0 : -1;
}
