/* stack/frames.h: decides whether the poison on a stack is an error to touch.
 *
 * Poison outlasts the frame that wrote it: a returning frame leaves it on purpose, and one that
 * longjmp, an exception or a fiber switch passes by has no chance to clear it. Uninstrumented code
 * may then put its own variables there. So poison on the real stack counts only with proof that no
 * such variable is at the address. `chain` is always the frame of the runtime's entry point. */
#pragma once
#include "shadow/place.h"
#include "stack/frame_header.h"

static inline bool frames_own_code(uint8_t code) {
  return code >= VPTRSAN_SHADOW_FRAME_HEADER && code <= VPTRSAN_SHADOW_FRAME_RETURNED;
}

/* For each group of threads, how often one of them has left frames without a return. */
enum { FRAMES_GROUPS = 256 };
extern __attribute__((visibility("hidden"))) uint32_t frames_abandonments[FRAMES_GROUPS];

/* A block's seal stays valid while its function's return address is in place and its thread has
 * abandoned no frame. That proves the block live to those who cannot walk its call chain. */
ALWAYS_INLINE uint32_t frames_seal(uint32_t thread, const struct frame_record *link) {
  const uint32_t group = thread % FRAMES_GROUPS;
  return group + FRAMES_GROUPS * (__atomic_load_n(&frames_abandonments[group], __ATOMIC_RELAXED) +
                                  (uint32_t)link->return_address);
}
/* Breaks the seals of this thread's blocks. */
void frames_abandon(void);

/* Finds the local nearest to `address` in a live block, or the one that was there last. */
bool frames_locate(uintptr_t address, const struct frame_record *chain, struct place *place);
/* Whether `code`, a frame's poison that was found at `address`, is not stale. */
bool frames_poison_counts(uintptr_t address, uint8_t code, const struct frame_record *chain);
/* Whether an access to a range, whose first poisoned byte is `bad`, treats the stack as plain
 * memory rather than use a variable: it copies whole frames, or follows the frame pointers. */
bool frames_is_raw_access(uintptr_t begin, size_t size, bool is_write, uintptr_t bad,
                          const struct frame_record *chain);
/* Removes the stale poison at and after `address`. */
void frames_clear_stale_poison(uintptr_t address);
/* Removes all frames' poison from memory that is to be a new stack. */
void frames_clear_stale_range(uintptr_t begin, size_t size);
