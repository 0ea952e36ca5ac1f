/* entry/heap/fake_stack.c: the calls of <sanitizer/asan_interface.h> by which a conservative
 * collector finds the locals that have moved to the side stack. */
#include "shadow/side_stack.h"

#pragma GCC visibility push(default)
#include <sanitizer/asan_interface.h>
#pragma GCC visibility pop

/* Collectors ask once, perhaps before the thread has a ring. The address alone finds a frame. */
void *__asan_get_current_fake_stack(void) { return &side_stack; }

/* A frame's block on the real stack starts with the frame's address, so a scan comes across it. */
void *__asan_addr_is_in_fake_stack(void *fake_stack, void *addr, void **beg, void **end) {
  if (!fake_stack || !side_stack_holds((uintptr_t)addr))
    return NULL;
  uintptr_t unit = round_down((uintptr_t)addr, VPTRSAN_FRAME_UNIT);
  while (unit % SIDE_RING_BYTES && *shadow_of(unit) != VPTRSAN_SHADOW_FRAME_HEADER &&
         *shadow_of(unit) != VPTRSAN_SHADOW_FRAME_RETURNED)
    unit -= VPTRSAN_FRAME_UNIT;
  if (*shadow_of(unit) != VPTRSAN_SHADOW_FRAME_HEADER)
    return NULL;
  const struct frame_header *header = (const struct frame_header *)unit;
  if (beg)
    *beg = (void *)(header + 1);
  if (end)
    *end = (void *)(unit + header->frame->size);
  return (void *)header->owner;
}
