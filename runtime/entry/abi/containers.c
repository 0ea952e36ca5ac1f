/* entry/abi/containers.c: what instrumented code calls when it changes a standard container. */
#include "check/access.h"
#include "containers/changes.h"

void __vptrsan_open_container(const void *container, vptrsan_container_type type) {
  changes_open((uintptr_t)container, type);
}

vptrsan_container_type __vptrsan_extend_container(const void *container,
                                                  vptrsan_container_type type) {
  return changes_extend((uintptr_t)container, type) ? type : VPTRSAN_CONTAINER_IS_SETTLED;
}

void __vptrsan_open_last_element(const void *vector, vptrsan_container_type type) {
  const struct view view = view_of((uintptr_t)vector, VPTRSAN_CONTAINER_VECTOR);
  const size_t used = view.end - view.begin, unit = view_element_size(type);
  if (heap_owns(view.begin) && used <= view.size)
    poison_lift(view.end - (unit ? min_size(unit, used) : used), view.end);
}

static COLD_NOINLINE void report_underflow(uintptr_t container, const struct frame_record *frame) {
  access_report(&(struct fault){.kind = KIND_CONTAINER_OVERFLOW,
                                .sentence =
                                    "This call has left a container with a size that its "
                                    "storage cannot hold, as pop_back does to an empty one.",
                                .address = container,
                                .frame = frame});
}

void __vptrsan_close_container(const void *container, vptrsan_container_type type) {
  if (type != VPTRSAN_CONTAINER_IS_SETTLED && unlikely(!changes_close((uintptr_t)container, type)))
    report_underflow((uintptr_t)container, THIS_FRAME());
}

void __vptrsan_close_elements(const void *vector, vptrsan_container_type element_type,
                              uintptr_t old_block) {
  const struct view view = view_of((uintptr_t)vector, VPTRSAN_CONTAINER_VECTOR);
  if (view.block == old_block)
    return;
  for (uintptr_t at = view.begin; at < view.end; at += view_container_size(element_type))
    changes_close_any(at, element_type);
}
