/* stack/fake_stack.h: each thread's ring of frames whose locals may be pointed to after the
 * return. A returned frame keeps its poison until the ring comes round.
 *
 * The shadow is the only record of which frames are live, and a frame ends by writing it. So frames
 * may end in any order and on any thread, as fibers' do. Rings are reused but never unmapped. */
#pragma once
#include "os/address_map.h"
#include "shadow/shadow.h"
#include "stack/frame_header.h"

enum {
  FAKE_STACK_MAX_FRAME = 1 << 16,

  FAKE_STACK_PREFETCH_BYTES = 768
};

/* The headers of the last blocks that this thread has entered on the real stack. The next call
 * overwrites a returned block, so a report finds the name of a dead variable here. */
enum { FRAME_HISTORY_LENGTH = 128 };
struct frame_history {
  struct past_frame {
    uintptr_t block;
    const struct vptrsan_frame *frame;
    uintptr_t pc;
  } frames[FRAME_HISTORY_LENGTH];
  size_t count;
};

struct fake_stack {
  uintptr_t low, cursor; /* New frames go just below the cursor. */
  uintptr_t slot;
  struct frame_history *history; /* It is null while the fake stack is in use. */
  unsigned pause;                /* Calls to let pass before searching a crowded ring again. */
  bool has_ended;
};
extern THREAD_LOCAL struct fake_stack fake_stack;

/* Until this is called, no frame leaves the real stack. `on_claim` arranges for fake_stack_end. */
void fake_stack_start(void (*on_claim)(void));
void fake_stack_disable(void);
void fake_stack_end(void);
/* The lowest address of this thread's FAKE_STACK_RING_BYTES for signal handlers, or 0. */
uintptr_t fake_stack_for_signals(void);
/* Goes through every thread's, from 0 to 0. */
uintptr_t fake_stack_next_for_signals(uintptr_t last);
/* The live frame that holds `address`, or null. */
const struct frame_header *fake_stack_live_frame(uintptr_t address);
/* Calls `visit` with each stretch of live frames. `stack_pointer` is this thread's, or 0. */
void fake_stack_for_each_live(void (*visit)(uintptr_t begin, uintptr_t end),
                              uintptr_t stack_pointer);

/* These return 0 if there is no room. The second tries only the next place. */
uintptr_t fake_stack_search(size_t size);

ALWAYS_INLINE uintptr_t fake_stack_take(size_t size) {
  const uintptr_t begin = fake_stack.cursor - size;
  if (unlikely(fake_stack.cursor - fake_stack.low < size))
    return 0;
  const uint8_t *shadow = shadow_of(begin);
  /* A unit's first code tells whether it is free. */
#pragma clang loop vectorize(disable)
  for (size_t at = 0; at < size / GRANULE; at += VPTRSAN_FRAME_UNIT / GRANULE)
    if (unlikely(shadow[at] != VPTRSAN_SHADOW_FRAME_RETURNED))
      return 0;
  /* The ring is too large for the first-level cache. */
  for (size_t at = 0; at < min_size(size, FAKE_STACK_PREFETCH_BYTES); at += VPTRSAN_FRAME_UNIT)
    __builtin_prefetch((const void *)(begin + at - FAKE_STACK_PREFETCH_BYTES), 1);
  __builtin_prefetch(shadow - FAKE_STACK_PREFETCH_BYTES / 4, 1);
  __builtin_assume(begin);
  fake_stack.cursor = begin;
  SIGNAL_FENCE();
  return begin;
}
