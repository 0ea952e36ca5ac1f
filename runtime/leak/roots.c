/* leak/roots.c: finds the memory that a leak check starts from. */
#include "leak/roots.h"
#include "objects/registry.h"
#include "os/memory_map.h"
#include "os/modules.h"
#include "os/pages.h"
#include "os/stop_threads.h"
#include "stack/fake_stack.h"
#include "trace/live_calls.h"

struct search {
  range_visitor *visit;
  uintptr_t stack_pointer;
  bool is_own_stack_known;          /* Everything below `stack_pointer` is known to be dead. */
  uintptr_t guard_begin, guard_end; /* The last inaccessible mapping that was seen. */
  struct module own[2];             /* The runtime's two libraries. */
};

static struct search start_search(range_visitor *visit) {
  struct search search = {.visit = visit};
  const uintptr_t in_each_library[] = {(uintptr_t)start_search, (uintptr_t)&vtables};
  for (size_t i = 0; i < COUNT_OF(in_each_library); i++)
    if (modules_find(in_each_library[i], &search.own[i]) && !search.own[i].path[0])
      /* The runtime is part of the executable, as in the unit tests. */
      search.own[i] = (struct module){0};
  return search;
}

/* Visits the parts of a range that do not belong to the runtime, whose own pointers must keep no
 * block alive. */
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

/* Returns the lowest address in the mapping that may hold live data. */
static uintptr_t start_of_use(struct search *search, const struct mapping *mapping) {
  /* The part of a thread's stack below its stack pointer is dead. That is assumed only for the main
   * stack and for stacks with a guard page, because a stack that the program supplied may share its
   * mapping with data. */
  const bool is_guarded = mapping->begin == search->guard_end;
  if (!is_guarded && !mapping->is_main_stack)
    return mapping->begin;
  struct stopped_stack stack = {0};
  uintptr_t begin = mapping->begin;
  if (stop_threads_find_stack(begin, mapping->end, &stack))
    begin = max_size(begin, live_calls_lowest_address(stack.frame, begin, stack.base));
  /* This thread's innermost frames are libc's and the runtime's, which hold only stale pointers. */
  if (begin != mapping->begin && stack.is_callers &&
      is_within(search->stack_pointer, begin, mapping->end - begin)) {
    search->is_own_stack_known = true;
    return search->stack_pointer;
  }
  return is_guarded && begin == mapping->begin
             ? stop_threads_skip_finished_stack(search->guard_begin, begin, mapping->end)
             : begin;
}

static bool visit_mapping(const struct mapping *mapping, void *context) {
  struct search *search = context;
  if (!mapping->is_readable) {
    search->guard_begin = mapping->begin;
    search->guard_end = mapping->end;
  } else if (!mapping->is_device && (mapping->is_writable || !mapping->is_file)) {
    visit_foreign_parts(search, start_of_use(search, mapping), mapping->end);
  }
  return true;
}

const char *roots_for_each(range_visitor *visit, uintptr_t stack_pointer) {
  struct search search = start_search(visit);
  search.stack_pointer = stack_pointer;
  const char *problem = memory_map_for_each(visit_mapping, &search);
  if (problem)
    return problem;
  fake_stack_for_each_live(visit, search.is_own_stack_known ? stack_pointer : 0);
  /* Scan the signal stacks too, because the kernel saves a stopped thread's registers there. */
  for (uintptr_t stack = 0; (stack = fake_stack_next_for_signals(stack));)
    resident_for_each(stack, stack + FAKE_STACK_RING_BYTES, visit);
  return NULL;
}

static void visit_if_sealed_or_shared(const struct mapping_use *use, void *context) {
  const struct search *search = context;
  if (use->is_shared)
    resident_for_each_shared(use->begin, use->end, search->visit);
  else if (use->is_sealed)
    visit_foreign_parts(search, use->begin, use->end);
}

void roots_for_each_sealed_or_shared(range_visitor *visit) {
  struct search search = start_search(visit);
  memory_map_for_each_use(visit_if_sealed_or_shared, &search);
}
