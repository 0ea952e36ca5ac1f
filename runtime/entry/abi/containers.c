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
