/* stack/fake_stack.c: gives each thread a fake stack, and finds room for frames in it. */
#include "stack/fake_stack.h"
#include "os/output.h"
#include "os/pages.h"
#include "os/threads.h"
#include "stack/seals.h"

enum { MAX_SKIPS = 16, CROWDED_PAUSE = 16 };

THREAD_LOCAL struct fake_stack fake_stack;
THREAD_LOCAL struct vptrsan_frame_history *__vptrsan_frame_history;

static bool is_enabled;
static void (*claim_hook)(void);
static bool is_claimed[FAKE_STACK_SLOTS];
static size_t slots_used;
static struct vptrsan_frame_history *histories; /* There is one history for each slot. */

void fake_stack_reserve(void) {
  pages_reserve_at(FAKE_STACKS_BEGIN, FAKE_STACK_SLOTS * FAKE_STACK_SLOT_BYTES, "fake stacks");
}

void fake_stack_start(void (*on_claim)(void)) {
  histories = pages_reserve(FAKE_STACK_SLOTS * sizeof *histories, "fake stacks");
  claim_hook = on_claim;
  is_enabled = true;
}

void fake_stack_disable(void) {
  is_enabled = false;
  fake_stack.cursor = fake_stack.low;
}

/* Claims a slot for this thread if it has none. Returns whether it has one now. */
static bool claim_slot(void) {
  for (size_t i = 0;
       !fake_stack.slot && !fake_stack.has_ended && claim_hook && i < FAKE_STACK_SLOTS; i++) {
    /* The exchange pairs with the store in fake_stack_end. */
    if (is_claimed[i] || __atomic_exchange_n(&is_claimed[i], true, __ATOMIC_ACQUIRE))
      continue;
    for (size_t used = slots_used;
         used <= i && !__atomic_compare_exchange_n(&slots_used, &used, i + 1, true,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
    }
    fake_stack.slot = FAKE_STACKS_BEGIN + i * FAKE_STACK_SLOT_BYTES;
    claim_hook();
  }
  static bool has_told;
  if (!fake_stack.slot && !fake_stack.has_ended && claim_hook)
    output_unchecked(&has_told,
                     "over %d threads run at once. The further ones have no fake stack, and their "
                     "stack overflows are not reported.",
                     FAKE_STACK_SLOTS);
  return fake_stack.slot;
}

uintptr_t fake_stack_for_signals(void) { return claim_slot() ? fake_stack.slot : 0; }

uintptr_t fake_stack_next_for_signals(uintptr_t last) {
  size_t i = last ? (last - FAKE_STACKS_BEGIN) / FAKE_STACK_SLOT_BYTES + 1 : 0;
  while (i < slots_used && !is_claimed[i])
    i++;
  return i < slots_used ? FAKE_STACKS_BEGIN + i * FAKE_STACK_SLOT_BYTES : 0;
}

/* Poisons the fake stack on its first use. Its lowest unit stays a redzone, which tells the slot's
 * next thread that this has been done. */
static void prepare_fake_stack(void) {
  const uintptr_t base = fake_stack.slot + FAKE_STACK_RING_BYTES;
  if (!*shadow_of(base)) {
    shadow_fill(base, FAKE_STACK_RING_BYTES, VPTRSAN_SHADOW_FRAME_RETURNED);
    shadow_fill(base, VPTRSAN_FRAME_UNIT, VPTRSAN_SHADOW_FRAME_REDZONE);
  }
  fake_stack.cursor = fake_stack.low = base + VPTRSAN_FRAME_UNIT;
}

/* Returns whether a frame was left without a return: an exception or a longjmp passed it by, or its
 * fiber's stack was freed. Only this thread's stack is sure to be readable, so the frames of other
 * fibers count as live. The real stack below `stack_pointer` counts as dead. */
static bool is_abandoned(uintptr_t frame, uintptr_t stack_pointer) {
  const struct frame_header *header = (const struct frame_header *)frame;
  /* The owner is read only once, because a signal handler may reclaim the frame and reuse it. */
  const uintptr_t owner = __atomic_load_n(&header->owner, __ATOMIC_RELAXED);
  if (!frame_header_is_intact(header) || !owner || owner >= ADDRESS_LIMIT)
    return false;
  return *shadow_of(owner) == VPTRSAN_SHADOW_HEAP_FREED ||
         (threads_stack_holds(owner) && (owner < stack_pointer || word_at(owner) != frame));
}

/* Only the first unit of a live frame starts with the header's shadow code. */
static bool is_header(uintptr_t unit) { return *shadow_of(unit) == VPTRSAN_SHADOW_FRAME_HEADER; }
static bool is_free(uintptr_t unit) { return *shadow_of(unit) == VPTRSAN_SHADOW_FRAME_RETURNED; }

const struct frame_header *fake_stack_live_frame(uintptr_t address) {
  if (!fake_stack_holds(address))
    return NULL;
  uintptr_t unit = round_down(address, VPTRSAN_FRAME_UNIT);
  while (unit % FAKE_STACK_RING_BYTES && !is_header(unit) && !is_free(unit))
    unit -= VPTRSAN_FRAME_UNIT;
  return is_header(unit) ? (const struct frame_header *)unit : NULL;
}

/* Poisons an abandoned frame, as its return would have done. */
static void release(uintptr_t frame) {
  ASSERT(fake_stack_holds(frame) && frame % VPTRSAN_FRAME_UNIT == 0);
  uintptr_t end = frame + VPTRSAN_FRAME_UNIT;
  while (end % FAKE_STACK_RING_BYTES && !is_header(end) && !is_free(end))
    end += VPTRSAN_FRAME_UNIT;
  shadow_fill(frame, end - frame, VPTRSAN_SHADOW_FRAME_RETURNED);
}

/* Deals with the nearest live frame below the cursor: reclaims it, or moves the cursor past it. */
static void pass_obstacle(void) {
  uintptr_t unit = fake_stack.cursor - VPTRSAN_FRAME_UNIT;
  while (unit > fake_stack.low && !is_header(unit))
    unit -= VPTRSAN_FRAME_UNIT;
  if (is_header(unit) && is_abandoned(unit, 0))
    release(unit);
  else
    fake_stack.cursor = unit;
}

static void start_history(void) {
  struct vptrsan_frame_history *history =
      &histories[(fake_stack.slot - FAKE_STACKS_BEGIN) / FAKE_STACK_SLOT_BYTES];
  history->count = 0;
  history->group = threads_number() % VPTRSAN_FRAME_GROUPS;
  history->abandonments = &seals_abandonments[history->group];
  SIGNAL_FENCE();
  __vptrsan_frame_history = history;
}

uintptr_t fake_stack_search(size_t size) {
  if (fake_stack.pause) {
    fake_stack.pause--;
    return 0;
  }
  if (!claim_slot())
    return 0;
  if (!is_enabled) {
    start_history();
    return 0;
  }
  if (size > FAKE_STACK_MAX_FRAME)
    return 0;
  if (!fake_stack.low)
    prepare_fake_stack();
  for (int skips = 0; skips < MAX_SKIPS; skips++) {
    if (fake_stack.cursor - fake_stack.low < size)
      fake_stack.cursor = fake_stack.slot + FAKE_STACK_SLOT_BYTES;
    const uintptr_t frame = fake_stack_take(size);
    if (frame)
      return frame;
    pass_obstacle();
  }
  fake_stack.pause = CROWDED_PAUSE;
  return 0;
}

void fake_stack_end(void) {
  const struct fake_stack ended = fake_stack;
  fake_stack.has_ended = true;
  fake_stack.cursor = ended.low;
  fake_stack.slot = 0;
  __vptrsan_frame_history = NULL;
  SIGNAL_FENCE();
  if (!ended.slot)
    return;
  /* Reclaim the frames that pthread_exit or cancellation left behind. A fiber's frames stay,
   * because it may continue on another thread. */
  for (uintptr_t unit = ended.low; unit % FAKE_STACK_RING_BYTES; unit += VPTRSAN_FRAME_UNIT)
    if (is_header(unit) && is_abandoned(unit, 0))
      release(unit);
  __atomic_store_n(&is_claimed[(ended.slot - FAKE_STACKS_BEGIN) / FAKE_STACK_SLOT_BYTES], false,
                   __ATOMIC_RELEASE);
}

void fake_stack_for_each_live(void (*visit)(uintptr_t begin, uintptr_t end),
                              uintptr_t stack_pointer) {
  for (size_t i = 0; i < slots_used; i++) {
    const uintptr_t base = FAKE_STACKS_BEGIN + i * FAKE_STACK_SLOT_BYTES + FAKE_STACK_RING_BYTES;
    bool is_dead = false;
    for (uintptr_t unit = base; *shadow_of(base) && unit < base + FAKE_STACK_RING_BYTES;
         unit += VPTRSAN_FRAME_UNIT) {
      is_dead = is_header(unit) ? is_abandoned(unit, stack_pointer) : is_dead && !is_free(unit);
      if (!is_dead && !is_free(unit))
        visit(unit, unit + VPTRSAN_FRAME_UNIT);
    }
  }
}
