/* entry/abi/pointer_pairs.c: reports the comparison or subtraction of pointers to different
 * objects.
 */
#include "base/options.h"
#include "check/access.h"
#include "os/pages.h"
#include "report/report.h"

/* Over a shorter distance than this, the shadow is the quicker way to tell. */
#define MAX_SCANNED (2 * KB)

static bool are_in_one_object(uintptr_t low, uintptr_t high, const struct frame_record *frame) {
  if (high - low <= MAX_SCANNED && low >= PAGE_BYTES && !shadow_first_bad(low, high - low))
    return true;
  struct place first = {0}, second = {0};
  if (access_locate(low, frame, &first))
    return !first.has_ended && low >= first.begin && high <= first.begin + first.size;
  /* Nothing is known of a mapping, or of an uninstrumented variable. */
  return !access_locate(high - 1, frame, &second);
}

void __vptrsan_check_pointer_pair(const void *a, const void *b) {
  const uintptr_t low = min_size((uintptr_t)a, (uintptr_t)b),
                  high = max_size((uintptr_t)a, (uintptr_t)b);
  if (low == high || options.detect_invalid_pointer_pairs < (low ? 1U : 2U) ||
      report_is_running() || are_in_one_object(low, high, THIS_FRAME()))
    return;
  TEXT_ON_STACK(sentence, 160);
  text_add(&sentence,
           "Comparison or subtraction of 0x%zx and 0x%zx, which do not point into one live object.",
           (uintptr_t)a, (uintptr_t)b);
  access_report(&(struct fault){.kind = KIND_POINTER_PAIR,
                                .sentence = sentence.data,
                                .address = low ? low : high,
                                .frame = THIS_FRAME()});
}
