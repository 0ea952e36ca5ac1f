/* stack/fake_stack.h: each thread's fake stack, which holds the locals whose addresses may outlive
 * their function. A returned frame keeps its poison until the allocation wraps around to it, so a
 * use after return is caught.
 *
 * The shadow is the only record of which frames are live, and instrumented code ends a frame by
 * poisoning it. So frames may end in any order and on any thread, as a fiber's do.
 *
 * Each thread claims one slot of address space, which holds its signal stack and its fake stack.
 * Slots are reused but never unmapped. There are no locks, and a signal handler may call in. When
 * there is no room, a frame stays on the real stack. */
#pragma once
#include "os/address_map.h"
#include "shadow/shadow.h"
#include "stack/frame_header.h"

enum { FAKE_STACK_MAX_FRAME = 1 << 16, FAKE_STACK_PREFETCH_BYTES = 768 };

struct fake_stack {
  uintptr_t low, cursor; /* A new frame goes just below the cursor, and not below `low`. */
  uintptr_t slot;        /* The start of this thread's slot, or 0 if it has none. */
  unsigned pause;        /* The number of searches to skip because the fake stack is crowded. */
  bool has_ended;
};
extern THREAD_LOCAL struct fake_stack fake_stack;

/* Reserves the slots. Until then, no frame leaves the real stack. A thread calls `on_claim` when it
 * claims a slot, and that must arrange for fake_stack_end to run when the thread exits. */
void fake_stack_start(void (*on_claim)(void));
/* Reserves the addresses of all fake stacks. Call it once, before fake_stack_start. */
void fake_stack_reserve(void);
/* Keeps all later frames on the real stack, and gives each thread a __vptrsan_frame_history.
 * Call it before there are other threads. */
void fake_stack_disable(void);
/* Gives up this thread's slot. The thread's later frames stay on the real stack. */
void fake_stack_end(void);
/* Returns the lowest address of this thread's signal stack, or 0 if no slot is free. The stack has
 * the same size as a fake stack. */
uintptr_t fake_stack_for_signals(void);
/* Returns the signal stack after `last`, among those of all threads. Pass 0 for the first; returns
 * 0 at the end. */
uintptr_t fake_stack_next_for_signals(uintptr_t last);
/* Returns the header of the live frame that holds `address`, or null. */
const struct frame_header *fake_stack_live_frame(uintptr_t address);
/* Calls `visit` with the memory of every thread's live frames. Other threads must be stopped.
 * `stack_pointer` is this thread's, and frames whose owners lie below it count as dead; pass 0 if
 * it is not known. */
void fake_stack_for_each_live(void (*visit)(uintptr_t begin, uintptr_t end),
                              uintptr_t stack_pointer);

/* Finds room for a frame of `size` bytes, stepping over live frames and reclaiming abandoned ones.
 * Returns its address, or 0 if there is no room. */
uintptr_t fake_stack_search(size_t size);

/* The fast path of fake_stack_search: it tries only the place just below the cursor. */
ALWAYS_INLINE uintptr_t fake_stack_take(size_t size) {
  const uintptr_t begin = fake_stack.cursor - size;
  if (unlikely(fake_stack.cursor - fake_stack.low < size))
    return 0;
  const uint8_t *shadow = shadow_of(begin);
  /* The first shadow byte of a unit tells whether the whole unit is free. */
#pragma clang loop vectorize(disable)
  for (size_t at = 0; at < size / GRANULE; at += VPTRSAN_FRAME_UNIT / GRANULE)
    if (unlikely(shadow[at] != VPTRSAN_SHADOW_FRAME_RETURNED))
      return 0;
  /* The fake stack is larger than the first-level cache, so fetch the next frames early. */
  for (size_t at = 0; at < min_size(size, FAKE_STACK_PREFETCH_BYTES); at += VPTRSAN_FRAME_UNIT)
    __builtin_prefetch((const void *)(begin + at - FAKE_STACK_PREFETCH_BYTES), 1);
  __builtin_prefetch(shadow - FAKE_STACK_PREFETCH_BYTES / 4, 1);
  __builtin_assume(begin);
  fake_stack.cursor = begin;
  SIGNAL_FENCE();
  return begin;
}
