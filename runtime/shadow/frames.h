/* shadow/frames.h: makes sense of the poison around guarded locals.
 *
 * A frame that longjmp, an exception or a fiber switch passes by leaves its poison on the real
 * stack. So poison there counts only with proof that its frame is live. */
#pragma once
#include "shadow/place.h"
#include "vptrsan/abi.h"

static inline bool frames_own_code(uint8_t code) {
  return code >= VPTRSAN_SHADOW_FRAME_HEADER && code <= VPTRSAN_SHADOW_FRAME_RETURNED;
}

/* Finds the local nearest to `address`, in a side frame or in a frame of the call chain that starts
 * at `chain`. */
bool frames_locate(uintptr_t address, const struct frame_link *chain, struct place *place);
/* Whether `code`, a frame's poison that was found at `address`, is not stale. */
bool frames_poison_counts(uintptr_t address, uint8_t code, const struct frame_link *chain);
/* Removes the stale poison at and after `address`. */
void frames_heal(uintptr_t address);
