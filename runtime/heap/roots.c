/* heap/roots.c: the memory that a leak check starts from. */
#include "heap/roots.h"
#include "heap/world.h"
#include "objects/registry.h"
#include "os/files.h"
#include "os/modules.h"
#include "os/syscall.h"
#include "shadow/side_stack.h"
#include <sys/single_threaded.h>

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
  uintptr_t guard_begin, guard_end; /* Of the last inaccessible mapping. */
  struct module own[2];             /* The runtime's libraries. */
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

/* glibc keeps a finished thread's stack for the next, with its thread-local variables. Only the
 * control block at the top still counts. That starts with its own address, and further on gives
 * the start and the size of the stack with its guard. Returns `begin` for any other mapping. */
static uintptr_t skip_dead_stack(uintptr_t guard, uintptr_t begin, uintptr_t end) {
  enum { BLOCK_ALIGNMENT = 64 };
  const uintptr_t top_page = end - PAGE_BYTES;
  if (__libc_single_threaded || !pages_are_readable(top_page))
    return begin;
  uintptr_t block = top_page;
  while (block < end && word_at(block) != block)
    block += BLOCK_ALIGNMENT;
  for (uintptr_t at = block; at + sizeof at < end; at += sizeof at)
    if (word_at(at) == guard && word_at(at + sizeof at) == end - guard)
      return world_has_thread(block) ? begin : block;
  return begin;
}

static uintptr_t start_of_use(const struct search *search, const struct mapping *mapping) {
  /* Below a stack pointer is garbage. A stack that the program supplied may have data there. */
  const bool is_guarded = mapping->begin == search->guard_end;
  if (!is_guarded && !slice_is(mapping->name, "[stack]"))
    return mapping->begin;
  const uintptr_t begin =
      world_live_stack_start(mapping->begin, mapping->end, search->stack_pointer);
  return is_guarded && begin == mapping->begin
             ? skip_dead_stack(search->guard_begin, begin, mapping->end)
             : begin;
}

static bool visit_mapping(const struct mapping *mapping, void *context) {
  struct search *search = context;
  struct slice name = mapping->name;
  const bool is_file = name.size && name.data[0] == '/';
  const bool is_device = (slice_consume(&name, "/dev/") && !slice_consume(&name, "zero") &&
                          !slice_consume(&name, "shm/")) ||
                         slice_consume(&name, "[v") || slice_consume(&name, "anon_inode:");
  if (!mapping->is_readable) {
    search->guard_begin = mapping->begin;
    search->guard_end = mapping->end;
  } else if (!is_device && (mapping->is_writable || !is_file)) {
    visit_foreign_parts(search, start_of_use(search, mapping), mapping->end);
  }
  return true;
}

const char *roots_for_each(range_visitor *visit, uintptr_t stack_pointer) {
  struct search search = {.visit = visit, .stack_pointer = stack_pointer};
  const uintptr_t in_each_library[] = {(uintptr_t)&page_map, (uintptr_t)&vtables};
  for (size_t i = 0; i < COUNT_OF(in_each_library); i++)
    if (modules_find(in_each_library[i], &search.own[i]) && !search.own[i].path[0])
      search.own[i] = (struct module){0}; /* Linked into the program, as in the unit tests. */
  if (page_map < 0)
    page_map = files_open("/proc/thread-self/pagemap");
  side_stack_for_each_live(visit, stack_pointer);
  /* A handler that runs on one has the interrupted registers there. */
  for (uintptr_t stack = 0; (stack = side_stack_next_for_signals(stack));)
    roots_for_each_resident(stack, stack + SIDE_RING_BYTES, visit);
  return modules_for_each_mapping(visit_mapping, &search)
             ? NULL
             : "/proc/self/maps cannot be opened (is /proc mounted, and a descriptor free?)";
}

void roots_finish(void) {
  if (page_map >= 0)
    files_close(page_map);
  page_map = -1;
}
