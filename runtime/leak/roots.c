/* leak/roots.c: the memory that a leak check starts from. */
#include "leak/roots.h"
#include "leak/stop_threads.h"
#include "objects/registry.h"
#include "os/files.h"
#include "os/modules.h"
#include "os/pages.h"
#include "stack/fake_stack.h"
#include <sys/single_threaded.h>

struct search {
  range_visitor *visit;
  uintptr_t stack_pointer;
  bool is_own_stack_known;          /* All below `stack_pointer` is dead. */
  uintptr_t guard_begin, guard_end; /* Of the last inaccessible mapping. */
  struct module own[2];             /* The runtime's libraries. */
};

static struct search start_search(range_visitor *visit) {
  struct search search = {.visit = visit};
  const uintptr_t in_each_library[] = {(uintptr_t)start_search, (uintptr_t)&vtables};
  for (size_t i = 0; i < COUNT_OF(in_each_library); i++)
    if (modules_find(in_each_library[i], &search.own[i]) && !search.own[i].path[0])
      search.own[i] = (struct module){0}; /* Linked into the program, as in the unit tests. */
  return search;
}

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
      resident_for_each(begin, min_size(own_begin, end), search->visit);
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
      return stop_threads_has_thread(block) ? begin : block;
  return begin;
}

static uintptr_t start_of_use(struct search *search, const struct mapping *mapping) {
  /* Below a stack pointer is garbage. A stack that the program supplied may have data there. */
  const bool is_guarded = mapping->begin == search->guard_end;
  if (!is_guarded && !slice_is(mapping->name, "[stack]"))
    return mapping->begin;
  bool is_own;
  const uintptr_t begin = stop_threads_live_stack_start(mapping->begin, mapping->end, &is_own);
  /* This thread's innermost frames are libc's and the runtime's, which hold only stale pointers. */
  if (begin != mapping->begin && is_own &&
      is_within(search->stack_pointer, begin, mapping->end - begin)) {
    search->is_own_stack_known = true;
    return search->stack_pointer;
  }
  return is_guarded && begin == mapping->begin
             ? skip_dead_stack(search->guard_begin, begin, mapping->end)
             : begin;
}

/* Reading a device's memory may have effects. */
static bool is_device(struct slice name) {
  return (slice_consume(&name, "/dev/") && !slice_consume(&name, "zero") &&
          !slice_consume(&name, "shm/")) ||
         slice_consume(&name, "[v") || slice_consume(&name, "anon_inode:");
}

static bool visit_mapping(const struct mapping *mapping, void *context) {
  struct search *search = context;
  const bool is_file = mapping->name.size && mapping->name.data[0] == '/';
  if (!mapping->is_readable) {
    search->guard_begin = mapping->begin;
    search->guard_end = mapping->end;
  } else if (!is_device(mapping->name) && (mapping->is_writable || !is_file)) {
    visit_foreign_parts(search, start_of_use(search, mapping), mapping->end);
  }
  return true;
}

const char *roots_for_each(range_visitor *visit, uintptr_t stack_pointer) {
  struct search search = start_search(visit);
  search.stack_pointer = stack_pointer;
  if (!modules_for_each_mapping(visit_mapping, &search))
    return "/proc/self/maps cannot be opened (is /proc mounted, and a descriptor free?)";
  fake_stack_for_each_live(visit, search.is_own_stack_known ? stack_pointer : 0);
  /* A handler that runs on one has the interrupted registers there. */
  for (uintptr_t stack = 0; (stack = fake_stack_next_for_signals(stack));)
    resident_for_each(stack, stack + FAKE_STACK_RING_BYTES, visit);
  return NULL;
}

/* What /proc/self/smaps has said so far of one mapping. */
struct details {
  struct search search;
  uintptr_t begin, end;
  bool is_device, has_written_pages;
};

/* A mapping's first line is as in /proc/self/maps, and its last gives its flags. */
static bool read_detail(struct slice line, void *context) {
  struct details *mapping = context;
  uintptr_t begin;
  if (slice_consume(&line, "Anonymous:") || slice_consume(&line, "Swap:")) {
    mapping->has_written_pages |= !slice_is(slice_trim(line), "0 kB");
  } else if (slice_consume(&line, "VmFlags:")) {
    if (mapping->is_device || slice_contains(line, " io") || slice_contains(line, " pf"))
      return true;
    /* The kernel gives this flag only to a shared mapping that could ever be written. */
    if (slice_contains(line, " sh"))
      resident_for_each_shared(mapping->begin, mapping->end, mapping->search.visit);
    else if (mapping->has_written_pages && !slice_contains(line, " wr"))
      visit_foreign_parts(&mapping->search, mapping->begin, mapping->end);
  } else if (slice_to_number(slice_next(&line, '-'), 16, &begin) &&
             slice_to_number(slice_next(&line, ' '), 16, &mapping->end)) {
    mapping->begin = begin;
    for (int skipped = 0; skipped < 4; skipped++) /* Permissions, offset, device and inode. */
      slice_next(&line, ' ');
    mapping->is_device = is_device(slice_trim(line));
    mapping->has_written_pages = false;
  }
  return true;
}

void roots_for_each_sealed_or_shared(range_visitor *visit) {
  files_for_each_line("/proc/thread-self/smaps", read_detail,
                      &(struct details){.search = start_search(visit)});
}
