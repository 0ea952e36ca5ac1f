/* containers/poison.c: moves the edges of the poison in one block of a standard container. */
#include "containers/poison.h"

/* At most this many granules are poisoned at once, so that a huge reserve costs no memory. */
#define MAX_GRANULES (64 * KB)

static void poison_forward(uint8_t *shadow, const uint8_t *limit) {
  /* Most changes remove one small element. */
  for (int step = 0; step < 4; step++) {
    if (shadow >= limit || *shadow >= GRANULE)
      return;
    *shadow++ = VPTRSAN_SHADOW_SPARE_CAPACITY;
  }
  const size_t most = min_size((size_t)(limit - shadow), MAX_GRANULES);
  const uint8_t *stop = shadow;
  while (stop + 8 <= shadow + most && !*(const loose_u64 *)stop)
    stop += 8;
  while (stop < shadow + most && *stop < GRANULE)
    stop++;
  bytes_fill(shadow, VPTRSAN_SHADOW_SPARE_CAPACITY, (size_t)(stop - shadow));
}

void poison_fit_end(uintptr_t begin, uintptr_t end, uintptr_t limit) {
  uint8_t *edge = shadow_of(end);
  for (uint8_t *shadow = edge - 1;
       unlikely(*shadow & SHADOW_FORBIDS) && shadow >= shadow_of(begin) && poison_is_spare(*shadow);
       shadow--)
    poison_allow(shadow, 0);
  if (end % GRANULE) {
    if (*edge >= GRANULE && *edge != VPTRSAN_SHADOW_SPARE_CAPACITY)
      return;
    *edge++ = end % GRANULE;
  }
  poison_forward(edge, shadow_of(round_up(limit, GRANULE)));
}

/* The shadow cannot forbid the start of a granule alone, so the first element's granule stays. */
static void fit_begin(struct view view) {
  uint8_t *const edge = shadow_of(view.begin);
  for (uint8_t *shadow = edge; shadow < shadow_of(view.end) && poison_is_spare(*shadow); shadow++)
    poison_allow(shadow, 0);
  for (uint8_t *shadow = edge - 1; shadow >= shadow_of(view.block) && !*shadow; shadow--)
    *shadow = VPTRSAN_SHADOW_SPARE_CAPACITY;
}

void poison_fit(struct view view) {
  poison_fit_end(view.begin, view.end, view.block + view.size);
  if (view.begin != view.block)
    fit_begin(view);
}
