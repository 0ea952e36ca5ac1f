/* entry/api/containers.c: the container annotations of <sanitizer/common_interface_defs.h>, with
 * which a program's own containers poison their spare capacity. */
#include "base/options.h"
#include "entry/abi/faults.h"
#include "shadow/shadow.h"

#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>
/* The header of LLVM 19 lacks this one. */
// NOLINTNEXTLINE(readability-redundant-declaration)
void __sanitizer_copy_contiguous_container_annotations(const void *src_begin, const void *src_end,
                                                       const void *dst_begin, const void *dst_end);
#pragma GCC visibility pop

struct range {
  uintptr_t begin, end;
};
#define RANGE(begin, end) ((struct range){(uintptr_t)(begin), (uintptr_t)(end)})

static bool is_on(void) { return shadow_is_mapped && options.detect_container_overflow; }

static bool holds(struct range outer, struct range inner) {
  return outer.begin <= inner.begin && inner.begin <= inner.end && inner.end <= outer.end &&
         outer.end < ADDRESS_LIMIT;
}

static void poison(uintptr_t begin, uintptr_t end) {
  if (!shadow_has_annotations)
    shadow_has_annotations = true;
  if (begin < end)
    shadow_poison(begin, end - begin, VPTRSAN_SHADOW_CONTAINER);
}

static void unpoison(uintptr_t begin, uintptr_t end) {
  if (begin < end)
    shadow_unpoison(begin, end - begin);
}

/* The shadow cannot forbid the start of a granule alone, so the elements take in all of theirs. */
static struct range widened(struct range storage, struct range elements) {
  if (elements.begin == elements.end)
    return RANGE(storage.begin, storage.begin);
  return RANGE(max_size(storage.begin, round_down(elements.begin, GRANULE)), elements.end);
}

static void annotate(struct range storage, struct range before, struct range after,
                     const char *asan_kind, const struct frame_record *frame) {
  if (!is_on())
    return;
  if (!holds(storage, before) || !holds(storage, after))
    return faults_report(&(struct fault){
        .kind = KIND_BAD_ARGUMENT,
        .asan_kind = asan_kind,
        .sentence = "A container's annotation puts its elements outside its storage.",
        .address = storage.begin,
        .frame = frame});
  before = widened(storage, before);
  after = widened(storage, after);
  poison(before.begin, min_size(before.end, after.begin));
  poison(max_size(before.begin, after.end), before.end);
  unpoison(after.begin, min_size(after.end, before.begin));
  unpoison(max_size(after.begin, before.end), after.end);
}

void __sanitizer_annotate_contiguous_container(const void *beg, const void *end,
                                               const void *old_mid, const void *new_mid) {
  annotate(RANGE(beg, end), RANGE(beg, old_mid), RANGE(beg, new_mid),
           "bad-__sanitizer_annotate_contiguous_container", THIS_FRAME());
}

void __sanitizer_annotate_double_ended_contiguous_container(
    const void *storage_beg, const void *storage_end, const void *old_container_beg,
    const void *old_container_end, const void *new_container_beg, const void *new_container_end) {
  annotate(RANGE(storage_beg, storage_end), RANGE(old_container_beg, old_container_end),
           RANGE(new_container_beg, new_container_end),
           "bad-__sanitizer_annotate_double_ended_contiguous_container", THIS_FRAME());
}

/* Each granule of the destination stays addressable up to its last byte that is so in the source.
 * The ranges may overlap, so the copy runs in the direction that reads a byte before it changes. */
void __sanitizer_copy_contiguous_container_annotations(const void *src_begin, const void *src_end,
                                                       const void *dst_begin, const void *dst_end) {
  const struct range to = RANGE(dst_begin, dst_end);
  const uintptr_t shift = (uintptr_t)src_begin - to.begin, first = round_down(to.begin, GRANULE);
  if (!is_on() || (uintptr_t)src_end - shift != to.end)
    return;
  const size_t count = (round_up(to.end, GRANULE) - first) / GRANULE;
  for (size_t i = 0; i < count; i++) {
    const uintptr_t granule = first + GRANULE * (dst_begin < src_begin ? i : count - 1 - i);
    const uintptr_t begin = max_size(granule, to.begin), end = min_size(granule + GRANULE, to.end);
    uintptr_t used = end;
    while (used > begin && shadow_first_bad(used - 1 + shift, 1))
      used--;
    unpoison(begin, used);
    poison(used, end);
  }
}

static const void *find_bad_address(struct range storage, struct range elements) {
  if (!is_on() || !holds(storage, elements))
    return NULL;
  const struct range allowed = widened(storage, elements);
  /* The last granule has no poison if another object shares it. */
  const uintptr_t end = storage.end % GRANULE && !shadow_first_bad(storage.end, 1)
                            ? round_down(storage.end, GRANULE)
                            : storage.end;
  for (uintptr_t at = storage.begin; at < max_size(end, allowed.end); at++)
    if (is_within(at, allowed.begin, allowed.end - allowed.begin) == !!shadow_first_bad(at, 1))
      return (const void *)at;
  return NULL;
}

const void *__sanitizer_contiguous_container_find_bad_address(const void *beg, const void *mid,
                                                              const void *end) {
  return find_bad_address(RANGE(beg, end), RANGE(beg, mid));
}

const void *__sanitizer_double_ended_contiguous_container_find_bad_address(
    const void *storage_beg, const void *container_beg, const void *container_end,
    const void *storage_end) {
  return find_bad_address(RANGE(storage_beg, storage_end), RANGE(container_beg, container_end));
}

int __sanitizer_verify_contiguous_container(const void *beg, const void *mid, const void *end) {
  return !find_bad_address(RANGE(beg, end), RANGE(beg, mid));
}

int __sanitizer_verify_double_ended_contiguous_container(const void *storage_beg,
                                                         const void *container_beg,
                                                         const void *container_end,
                                                         const void *storage_end) {
  return !find_bad_address(RANGE(storage_beg, storage_end), RANGE(container_beg, container_end));
}
