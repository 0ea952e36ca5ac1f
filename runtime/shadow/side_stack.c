/* shadow/side_stack.c: each thread's ring of frames. */
#include "shadow/side_stack.h"
#include "os/output.h"
#include "os/pages.h"
#include "os/threads.h"

enum { MAX_SKIPS = 16, CROWDED_PAUSE = 16 };

THREAD_LOCAL struct side_stack side_stack;

static bool is_enabled;
static void (*claim_hook)(void);
static bool is_claimed[SIDE_SLOTS];
static size_t slots_used;
static struct frame_history *histories; /* Each slot has one. */

void side_stack_start(void (*on_claim)(void)) {
  pages_reserve_at(SIDE_STACKS_BEGIN, SIDE_SLOTS * SIDE_SLOT_BYTES, "side stacks");
  histories = pages_reserve(SIDE_SLOTS * sizeof *histories, "side stacks");
  claim_hook = on_claim;
  is_enabled = true;
}

void side_stack_disable(void) {
  is_enabled = false;
  side_stack.cursor = side_stack.low;
}

static bool claim_slot(void) {
  for (size_t i = 0; !side_stack.slot && !side_stack.has_ended && claim_hook && i < SIDE_SLOTS;
       i++) {
    /* Pairs with the store in side_stack_end. */
    if (is_claimed[i] || __atomic_exchange_n(&is_claimed[i], true, __ATOMIC_ACQUIRE))
      continue;
    for (size_t used = slots_used;
         used <= i && !__atomic_compare_exchange_n(&slots_used, &used, i + 1, true,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    }
    side_stack.slot = SIDE_STACKS_BEGIN + i * SIDE_SLOT_BYTES;
    claim_hook();
  }
  static bool has_told;
  if (!side_stack.slot && !side_stack.has_ended && claim_hook)
    output_unchecked(&has_told,
                     "over %d threads run at once. The further ones have no fake stack, and their "
                     "stack overflows are not reported.",
                     SIDE_SLOTS);
  return side_stack.slot;
}

uintptr_t side_stack_for_signals(void) { return claim_slot() ? side_stack.slot : 0; }

uintptr_t side_stack_next_for_signals(uintptr_t last) {
  size_t i = last ? (last - SIDE_STACKS_BEGIN) / SIDE_SLOT_BYTES + 1 : 0;
  while (i < slots_used && !is_claimed[i])
    i++;
  return i < slots_used ? SIDE_STACKS_BEGIN + i * SIDE_SLOT_BYTES : 0;
}

/* The ring's lowest unit stays a redzone, which also marks the ring as set up. */
static void open_ring(void) {
  const uintptr_t ring = side_stack.slot + SIDE_RING_BYTES;
  if (!*shadow_of(ring)) {
    shadow_fill(ring, SIDE_RING_BYTES, VPTRSAN_SHADOW_FRAME_RETURNED);
    shadow_fill(ring, VPTRSAN_FRAME_UNIT, VPTRSAN_SHADOW_FRAME_REDZONE);
  }
  side_stack.cursor = side_stack.low = ring + VPTRSAN_FRAME_UNIT;
}

/* Whether an exception or a longjmp has passed the frame by, or its fiber's stack has been freed.
 * Only this thread's stack is sure to be readable, so other fibers' frames stay. With a
 * `stack_pointer`, all below it counts as dead. */
static bool is_abandoned(uintptr_t frame, uintptr_t stack_pointer) {
  const struct frame_header *header = (const struct frame_header *)frame;
  /* Read once: a signal handler may reclaim the frame and reuse it. */
  const uintptr_t owner = __atomic_load_n(&header->owner, __ATOMIC_RELAXED);
  if (!frame_header_is_intact(header) || !owner || owner >= ADDRESS_LIMIT)
    return false;
  return *shadow_of(owner) == VPTRSAN_SHADOW_HEAP_FREED ||
         (threads_stack_holds(owner) && (owner < stack_pointer || word_at(owner) != frame));
}

/* A header's unit starts with its code, and no other unit does. */
static bool is_header(uintptr_t unit) { return *shadow_of(unit) == VPTRSAN_SHADOW_FRAME_HEADER; }
static bool is_free(uintptr_t unit) { return *shadow_of(unit) == VPTRSAN_SHADOW_FRAME_RETURNED; }

const struct frame_header *side_stack_live_frame(uintptr_t address) {
  if (!side_stack_holds(address))
    return NULL;
  uintptr_t unit = round_down(address, VPTRSAN_FRAME_UNIT);
  while (unit % SIDE_RING_BYTES && !is_header(unit) && !is_free(unit))
    unit -= VPTRSAN_FRAME_UNIT;
  return is_header(unit) ? (const struct frame_header *)unit : NULL;
}

static void release(uintptr_t frame) {
  uintptr_t end = frame + VPTRSAN_FRAME_UNIT;
  while (end % SIDE_RING_BYTES && !is_header(end) && !is_free(end))
    end += VPTRSAN_FRAME_UNIT;
  shadow_fill(frame, end - frame, VPTRSAN_SHADOW_FRAME_RETURNED);
}

/* Deals with the nearest live frame below the cursor: reclaims it, or moves the cursor past it. */
static void pass_obstacle(void) {
  uintptr_t unit = side_stack.cursor - VPTRSAN_FRAME_UNIT;
  while (unit > side_stack.low && !is_header(unit))
    unit -= VPTRSAN_FRAME_UNIT;
  if (is_header(unit) && is_abandoned(unit, 0))
    release(unit);
  else
    side_stack.cursor = unit;
}

uintptr_t side_stack_search(size_t size) {
  if (side_stack.pause) {
    side_stack.pause--;
    return 0;
  }
  if (!claim_slot())
    return 0;
  if (!is_enabled) {
    side_stack.history = &histories[(side_stack.slot - SIDE_STACKS_BEGIN) / SIDE_SLOT_BYTES];
    side_stack.history->count = 0;
    return 0;
  }
  if (size > SIDE_MAX_FRAME)
    return 0;
  if (!side_stack.low)
    open_ring();
  for (int skips = 0; skips < MAX_SKIPS; skips++) {
    if (side_stack.cursor - side_stack.low < size)
      side_stack.cursor = side_stack.slot + SIDE_SLOT_BYTES;
    const uintptr_t frame = side_stack_take(size);
    if (frame)
      return frame;
    pass_obstacle();
  }
  side_stack.pause = CROWDED_PAUSE;
  return 0;
}

void side_stack_end(void) {
  const struct side_stack ended = side_stack;
  side_stack.has_ended = true;
  side_stack.cursor = ended.low;
  side_stack.slot = 0;
  side_stack.history = NULL;
  SIGNAL_FENCE();
  if (!ended.slot)
    return;
  /* pthread_exit and cancellation leave frames behind. A fiber's may live on elsewhere. */
  for (uintptr_t unit = ended.low; unit % SIDE_RING_BYTES; unit += VPTRSAN_FRAME_UNIT)
    if (is_header(unit) && is_abandoned(unit, 0))
      release(unit);
  __atomic_store_n(&is_claimed[(ended.slot - SIDE_STACKS_BEGIN) / SIDE_SLOT_BYTES], false,
                   __ATOMIC_RELEASE);
}

void side_stack_for_each_live(void (*visit)(uintptr_t begin, uintptr_t end),
                              uintptr_t stack_pointer) {
  for (size_t i = 0; i < slots_used; i++) {
    const uintptr_t ring = SIDE_STACKS_BEGIN + i * SIDE_SLOT_BYTES + SIDE_RING_BYTES;
    bool is_dead = false;
    for (uintptr_t unit = ring; *shadow_of(ring) && unit < ring + SIDE_RING_BYTES;
         unit += VPTRSAN_FRAME_UNIT) {
      is_dead = is_header(unit) ? is_abandoned(unit, stack_pointer) : is_dead && !is_free(unit);
      if (!is_dead && !is_free(unit))
        visit(unit, unit + VPTRSAN_FRAME_UNIT);
    }
  }
}
