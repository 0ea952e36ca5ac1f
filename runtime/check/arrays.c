/* check/arrays.c: reports an index or a string that has left an array of known size. */
#include "check/arrays.h"
#include "check/access.h"
#include "containers/views.h"
#include "report/report.h"

static bool is_forbidden(uintptr_t address, const struct frame_record *frame) {
  return shadow_first_bad(address, 1) && access_classify(address, frame) != KIND_NONE;
}

/* An access that also leaves the block or variable around the array has that place's kind. */
static enum kind kind_of(const struct fault *fault) {
  static const enum kind outside[] = {[PLACE_HEAP] = KIND_HEAP_BUFFER_OVERFLOW,
                                      [PLACE_LOCAL] = KIND_STACK_BUFFER_OVERFLOW,
                                      [PLACE_GLOBAL] = KIND_GLOBAL_BUFFER_OVERFLOW};
  const struct place *place = &fault->place;
  switch (fault->array->site->kind) {
  case VPTRSAN_ARRAY_GLOBAL:
    return KIND_GLOBAL_BUFFER_OVERFLOW;
  case VPTRSAN_ARRAY_LOCAL:
    return KIND_STACK_BUFFER_OVERFLOW;
  default:
    if (place->kind != PLACE_UNKNOWN && !is_within(fault->address, place->begin, place->size))
      return outside[place->kind];
    return fault->array->site->kind == VPTRSAN_ARRAY_STRING ? KIND_CONTAINER_OVERFLOW
                                                            : KIND_INTRA_OBJECT_OVERFLOW;
  }
}

static void report_outside(struct fault *fault) {
  const uintptr_t array = fault->array->array;
  if (!access_locate(array, fault->frame, &fault->place) ||
      !is_within(array, fault->place.begin, fault->place.size))
    fault->place = (struct place){0};
  fault->kind = kind_of(fault);
  report_fault(fault);
}

/* A declaration may give an array fewer elements than its definition has. */
static bool is_in_defined_array(uintptr_t address, uintptr_t array,
                                const struct frame_record *frame) {
  struct place place = {0};
  return access_locate(array, frame, &place) && place.begin == array &&
         is_within(address, place.begin, place.size);
}

/* If the array itself is gone, the shadow check that follows names the cause. */
void arrays_report_index(uintptr_t array, const struct vptrsan_array_site *site, int64_t offset,
                         const struct frame_record *frame) {
  if (report_is_running() || is_forbidden(array, frame))
    return;
  struct array_fault left = {site, array, site->size};
  if (site->kind == VPTRSAN_ARRAY_STRING) {
    const struct view characters = view_of(array, site->offset);
    left.array = characters.begin;
    left.size = characters.end - characters.begin - site->element_size;
  }
  const uintptr_t address = left.array + (uintptr_t)offset;
  if (site->kind == VPTRSAN_ARRAY_GLOBAL && is_in_defined_array(address, array, frame))
    return;
  const bool meets_poison = is_forbidden(address, frame);
  /* The function that gets a reference makes the access, and its report says more. */
  if (meets_poison && !site->access_size)
    return;
  report_outside(&(struct fault){.address = address,
                                 .access = address,
                                 .size = site->access_size,
                                 .is_write = site->is_write,
                                 .frame = frame,
                                 .array = &left});
  access_already_reported = meets_poison ? address : 0;
}

void arrays_report_string(uintptr_t array, const struct vptrsan_array_site *site, uintptr_t string,
                          size_t size, const struct frame_record *frame) {
  /* The function's own interceptor reports a string that reaches poison. */
  const uintptr_t bad = shadow_first_bad(string, size);
  if (report_is_running() || (bad && is_forbidden(bad, frame)))
    return;
  const char *name = (const char *)(site + 1);
  report_outside(
      &(struct fault){.address = is_within(string, array, site->size) ? array + site->size : string,
                      .access = string,
                      .size = size,
                      .is_write = site->is_write,
                      .function = name + slice_of(name).size + 1,
                      .frame = frame,
                      .array = &(struct array_fault){site, array, site->size}});
}
