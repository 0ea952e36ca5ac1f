/* entry/api/report_interface.c: the functions of <sanitizer/asan_interface.h> that give a program
 * the facts of the latest report, or the facts that a report would give about an address. */
#include "base/bits.h"
#include "check/access.h"
#include "report/describe_place.h"
#include "report/report.h"

#pragma GCC visibility push(default)
#include <sanitizer/asan_interface.h>
#pragma GCC visibility pop

void __asan_set_death_callback(void (*callback)(void)) { report_set_death_callback(callback); }
void __asan_set_error_report_callback(void (*callback)(const char *)) {
  report_set_text_callback(callback);
}

int __asan_report_present(void) { return report_latest()->pc != 0; }
void *__asan_get_report_pc(void) { return (void *)report_latest()->pc; }
void *__asan_get_report_bp(void) { return (void *)report_latest()->bp; }
void *__asan_get_report_sp(void) { return (void *)report_latest()->sp; }
void *__asan_get_report_address(void) { return (void *)report_latest()->address; }
int __asan_get_report_access_type(void) { return report_latest()->is_write; }
size_t __asan_get_report_access_size(void) { return report_latest()->size; }
const char *__asan_get_report_description(void) {
  return __asan_report_present() ? report_latest()->kind : "";
}

static struct place place_at(const void *address) {
  struct place place = {0};
  const bool is_known =
      (uintptr_t)address < ADDRESS_LIMIT && access_locate((uintptr_t)address, THIS_FRAME(), &place);
  return is_known ? place : (struct place){0};
}

const char *__asan_locate_address(void *addr, char *name, size_t name_size, void **region_address,
                                  size_t *region_size) {
  const struct place place = place_at(addr);
  if (name && name_size) {
    name[0] = 0;
    text_add_raw(&(struct text){name, 0, name_size}, describe_variable_name(&place));
  }
  if (region_address)
    *region_address = (void *)place.begin;
  if (region_size)
    *region_size = place.size;
  return place.kind == PLACE_HEAP     ? "heap"
         : place.kind == PLACE_LOCAL  ? "stack"
         : place.kind == PLACE_GLOBAL ? "global"
                                      : "heap-invalid";
}

static size_t copy_stack(trace_id id, void **frames, size_t capacity, int *thread) {
  const struct trace *trace = depot_get(id);
  if (!trace)
    return 0;
  if (thread)
    *thread = (int)trace->thread;
  const size_t depth = frames ? min_size(trace->depth, capacity) : 0;
  for (size_t i = 0; i < depth; i++)
    frames[i] = (void *)(trace->frames[i] - 1);
  return depth;
}

size_t __asan_get_alloc_stack(void *addr, void **trace, size_t size, int *thread_id) {
  return copy_stack(place_at(addr).began, trace, size, thread_id);
}

size_t __asan_get_free_stack(void *addr, void **trace, size_t size, int *thread_id) {
  const struct place block = place_at(addr);
  return copy_stack(block.has_ended ? block.ended : 0, trace, size, thread_id);
}
