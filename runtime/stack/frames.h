/* stack/frames.h: decides whether it is an error to touch the poison on a stack.
 *
 * Poison outlasts the frame that wrote it. A returning frame leaves it on purpose, and a frame that
 * longjmp, an exception or a fiber switch passes by has no chance to clear it. Uninstrumented code
 * may then put its own variables there. So poison on the real stack counts only with proof that no
 * such variable is at the address.
 *
 * Any thread may call in, and nothing here reports. `entry` is always the frame of the runtime's
 * entry point, where the walk of the caller's stack starts. */
#pragma once
#include "shadow/place.h"
#include "stack/frame_header.h"

/* Returns whether a shadow code is one of those that frames write. */
static inline bool frames_own_code(uint8_t code) {
  return code >= VPTRSAN_SHADOW_FRAME_HEADER && code <= VPTRSAN_SHADOW_FRAME_RETURNED;
}

/* Finds the local nearest to `address` in a live block, or else the local that was last at that
 * address. Returns false if there is none. */
bool frames_locate(uintptr_t address, const struct frame_record *entry, struct place *place);
/* Returns whether it is an error to touch `address`, which has the frame poison `code`. It is not
 * if the poison may be stale. */
bool frames_poison_counts(uintptr_t address, uint8_t code, const struct frame_record *entry);
/* Returns whether an access treats the stack as plain memory, which is no error: it copies whole
 * frames, or it unwinds the stack. `bad` is the first poisoned byte of the range. */
bool frames_is_raw_access(uintptr_t begin, size_t size, bool is_write, uintptr_t bad,
                          const struct frame_record *entry);
/* Clears the run of stale poison that starts at `address`. */
void frames_clear_stale_poison(uintptr_t address);
/* Clears all frame poison from memory that is about to become a new stack. */
void frames_clear_stale_range(uintptr_t begin, size_t size);
