/* stack/seals.h: the seal in the header of a block of locals, which proves the block live to
 * another thread or fiber. Any thread may call in, and there are no locks. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* Threads are grouped by their numbers. Each counter says how often a thread of its group has
 * abandoned frames, that is, left them without a return. */
extern __attribute__((visibility("hidden"))) uint32_t seals_abandonments[VPTRSAN_FRAME_GROUPS];

/* Returns the seal of a block: a checksum that stays the same while its function's return address
 * is in place and its thread has abandoned no frame. Instrumented code computes it too. */
ALWAYS_INLINE uint32_t seals_make(uint32_t thread, const struct frame_record *record) {
  const uint32_t group = thread % VPTRSAN_FRAME_GROUPS;
  return group +
         VPTRSAN_FRAME_GROUPS * (__atomic_load_n(&seals_abandonments[group], __ATOMIC_RELAXED) +
                                 (uint32_t)record->return_address);
}
/* Records that this thread is abandoning frames, which invalidates the seals of all its blocks. */
void seals_abandon(void);
