/* heap/roots.c: the memory that a leak check starts from. */
#include "heap/roots.h"
#include "heap/world.h"
#include "objects/registry.h"
#include "os/files.h"
#include "os/modules.h"
#include "os/syscall.h"
#include "shadow/side_stack.h"

#define PAGE_IS_PRESENT ((uint64_t)1 << 63)
#define PAGE_IS_SWAPPED ((uint64_t)1 << 62)

typedef void range_visitor(uintptr_t begin, uintptr_t end);

static int page_map = -1;

/* Reading an untouched page would only fault it in, and a guard marker looks like a swapped page.
 */
void roots_for_each_resident(uintptr_t begin, uintptr_t end, range_visitor *visit) {
  uint64_t entries[512];
  for (uintptr_t page = round_down(begin, PAGE_BYTES); page < end;) {
    const size_t count = min_size(COUNT_OF(entries), (end - page + PAGE_BYTES - 1) / PAGE_BYTES);
    const long bytes = (long)(count * sizeof entries[0]);
    const bool is_known = SYSCALL(SYS_pread64, page_map, entries, bytes,
                                  page / PAGE_BYTES * sizeof entries[0]) == bytes;
    for (size_t i = 0; i < count; i++, page += PAGE_BYTES)
      if ((!is_known || entries[i] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED)) &&
          pages_are_readable(page))
        visit(max_size(page, begin), min_size(page + PAGE_BYTES, end));
  }
}

struct search {
  range_visitor *visit;
  uintptr_t stack_pointer;
  uintptr_t guard_end;  /* Of the last inaccessible mapping. */
  struct module own[2]; /* The runtime's libraries. */
};

/* The runtime's own memory is full of pointers that keep nothing alive. */
static void visit_foreign_parts(const struct search *search, uintptr_t begin, uintptr_t end) {
  while (begin < end) {
    uintptr_t own_begin, own_end;
    pages_next_reserved(begin, &own_begin, &own_end);
    for (size_t i = 0; i < COUNT_OF(search->own); i++)
      if (search->own[i].end > begin && search->own[i].begin < own_begin) {
        own_begin = search->own[i].begin;
        own_end = search->own[i].end;
      }
    if (own_begin > begin)
      roots_for_each_resident(begin, min_size(own_begin, end), search->visit);
    begin = own_end;
  }
}

static bool visit_mapping(const struct mapping *mapping, void *context) {
  struct search *search = context;
  struct slice name = mapping->name;
  const bool is_file = name.size && name.data[0] == '/';
  const bool is_device = (slice_consume(&name, "/dev/") && !slice_consume(&name, "zero") &&
                          !slice_consume(&name, "shm/")) ||
                         slice_consume(&name, "[v") || slice_consume(&name, "anon_inode:");
  /* Below a stack pointer is garbage. A stack that the program supplied may have data there. */
  const bool may_be_stack =
      slice_is(mapping->name, "[stack]") || mapping->begin == search->guard_end;
  const uintptr_t begin =
      may_be_stack ? world_live_stack_start(mapping->begin, mapping->end, search->stack_pointer)
                   : mapping->begin;
  if (!mapping->is_readable)
    search->guard_end = mapping->end;
  else if (!is_device && (mapping->is_writable || !is_file))
    visit_foreign_parts(search, begin, mapping->end);
  return true;
}

const char *roots_for_each(range_visitor *visit, uintptr_t stack_pointer) {
  struct search search = {.visit = visit, .stack_pointer = stack_pointer};
  const uintptr_t in_each_library[] = {(uintptr_t)&page_map, (uintptr_t)&vtables};
  for (size_t i = 0; i < COUNT_OF(in_each_library); i++)
    if (modules_find(in_each_library[i], &search.own[i]) && !search.own[i].path[0])
      search.own[i] = (struct module){0}; /* Linked into the program, as in the unit tests. */
  page_map = files_open("/proc/thread-self/pagemap");
  side_stack_for_each_live(visit);
  return modules_for_each_mapping(visit_mapping, &search) ? NULL : "/proc/self/maps cannot be read";
}

void roots_finish(void) {
  if (page_map >= 0)
    files_close(page_map);
  page_map = -1;
}
