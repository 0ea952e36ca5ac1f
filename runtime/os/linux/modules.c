/* os/linux/modules.c: finds the module and the segment at an address. */
#include "os/modules.h"
#include "base/bits.h"
#include "os/linux/find_object.h"
#include "os/memory_map.h"
#include "os/pages.h"
#include <link.h>
#include <sys/auxv.h>

_Static_assert(SEGMENT_EXECUTABLE == PF_X && SEGMENT_WRITABLE == PF_W && SEGMENT_READABLE == PF_R,
               "modules_segment_flags returns ELF's flags unchanged");

bool modules_find(uintptr_t address, struct module *found) {
  struct found_object object;
  if (find_object(address, &object) != 0)
    return false;
  *found = (struct module){object.map->l_name, object.map->l_addr, object.begin, object.end};
  return true;
}

unsigned modules_segment_flags(uintptr_t address) {
  struct module module;
  if (!modules_find(address, &module))
    return 0;
  /* The loader finds an executable with gaps one segment at a time, so `begin` may not be its ELF
   * header. The kernel's auxiliary vector gives its segments instead. */
  const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
  size_t count = getauxval(AT_PHNUM);
  if (module.path[0]) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module.begin;
    if (!pages_are_readable(module.begin) ||
        !slice_is((struct slice){(const char *)header, SELFMAG}, ELFMAG))
      return 0;
    segments = (const Elf64_Phdr *)(module.begin + header->e_phoff);
    count = header->e_phnum;
  }
  for (size_t i = 0; i < count; i++)
    if (segments[i].p_type == PT_LOAD &&
        is_within(address, module.bias + segments[i].p_vaddr, segments[i].p_memsz))
      return segments[i].p_flags;
  return 0;
}

struct code_search {
  uintptr_t address;
  bool is_code;
};

static bool look_for_code(const struct mapping *mapping, void *context) {
  struct code_search *search = context;
  search->is_code = mapping->is_executable &&
                    is_within(search->address, mapping->begin, mapping->end - mapping->begin);
  return mapping->end <= search->address;
}

bool modules_is_code(uintptr_t address) {
  const unsigned flags = modules_segment_flags(address);
  if (flags || !pages_are_readable(round_down(address, sizeof(void *))))
    return flags & PF_X;
  /* If the mappings cannot be listed, assume that the address is code. */
  struct code_search search = {address, true};
  memory_map_for_each(look_for_code, &search);
  return search.is_code;
}
