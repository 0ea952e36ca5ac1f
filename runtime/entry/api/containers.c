/* entry/api/containers.c: the container annotations of <sanitizer/common_interface_defs.h>. They
 * are accepted and ignored, because a container that uninstrumented code also touches would keep
 * stale poison and raise false alarms. docs/from-asan.md tells users so. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>

void __sanitizer_annotate_contiguous_container(const void *beg, const void *end,
                                               const void *old_mid, const void *new_mid) {}

void __sanitizer_annotate_double_ended_contiguous_container(
    const void *storage_beg, const void *storage_end, const void *old_container_beg,
    const void *old_container_end, const void *new_container_beg, const void *new_container_end) {}

void __sanitizer_copy_contiguous_container_annotations(const void *src_begin, const void *src_end,
                                                       const void *dst_begin, const void *dst_end) {
}

int __sanitizer_verify_contiguous_container(const void *beg, const void *mid, const void *end) {
  return 1;
}

int __sanitizer_verify_double_ended_contiguous_container(const void *storage_beg,
                                                         const void *container_beg,
                                                         const void *container_end,
                                                         const void *storage_end) {
  return 1;
}

const void *__sanitizer_contiguous_container_find_bad_address(const void *beg, const void *mid,
                                                              const void *end) {
  return NULL;
}

const void *__sanitizer_double_ended_contiguous_container_find_bad_address(
    const void *storage_beg, const void *container_beg, const void *container_end,
    const void *storage_end) {
  return NULL;
}

#pragma GCC visibility pop
