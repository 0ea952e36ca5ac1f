/* entry/abi/frames.c: functions with guarded locals begin their frames. */
#include "stack/frames.h"
#include "stack/fake_stack.h"

ALWAYS_INLINE void *enter_real(const struct vptrsan_frame *frame, void *block,
                               const struct frame_record *link) {
  *(struct frame_header *)block =
      (struct frame_header){.address = (uintptr_t)block,
                            .frame = frame,
                            .pc = link->return_address,
                            .link_distance = (uint32_t)((uintptr_t)link->outer - (uintptr_t)block),
                            .seal = frames_seal(this_thread.number, link->outer)};
  return block;
}

ALWAYS_INLINE void *enter_remembered(const struct vptrsan_frame *frame, void *block,
                                     const struct frame_record *link) {
  struct frame_history *history = fake_stack.history;
  if (likely(history))
    history->frames[history->count++ % FRAME_HISTORY_LENGTH] =
        (struct past_frame){(uintptr_t)block, frame, link->return_address};
  return enter_real(frame, block, link);
}

ALWAYS_INLINE void *enter_side(const struct vptrsan_frame *frame, void *block, uintptr_t side,
                               uintptr_t pc) {
  *(uintptr_t *)block = side;
  *(struct frame_header *)side =
      (struct frame_header){.address = side, .frame = frame, .pc = pc, .owner = (uintptr_t)block};
  return (void *)side;
}

/* abi.h cannot name their convention, so these go by other names in C. */
#define FRAME_ENTRY_WITH(name, ...)                                                                \
  EXPORT KEEPS_REGISTERS void *name(__VA_ARGS__) __asm__("__vptrsan_" #name);                      \
  KEEPS_REGISTERS void *name(__VA_ARGS__)
#define FRAME_ENTRY(name) FRAME_ENTRY_WITH(name, const struct vptrsan_frame *frame, void *block)

FRAME_ENTRY(enter_frame) { return enter_real(frame, block, THIS_FRAME()); }

ALWAYS_INLINE void *enter_by_search(const struct vptrsan_frame *frame, void *block,
                                    size_t alignment, const struct frame_record *link) {
  const uintptr_t room =
      fake_stack.history ? 0 : fake_stack_search(frame->size + alignment - VPTRSAN_FRAME_UNIT);
  return room ? enter_side(frame, block, round_up(room, alignment), link->return_address)
              : enter_remembered(frame, block, link);
}

FRAME_ENTRY_WITH(enter_aligned_escaping_frame, const struct vptrsan_frame *frame, void *block,
                 size_t alignment) {
  return enter_by_search(frame, block, alignment, THIS_FRAME());
}

static KEEPS_REGISTERS void *enter_slow(const struct vptrsan_frame *frame, void *block,
                                        const struct frame_record *link) {
  return enter_by_search(frame, block, VPTRSAN_FRAME_UNIT, link);
}

#define FAKE_STACK_FRAME_ENTRY(suffix, size)                                                       \
  FRAME_ENTRY(enter_escaping_frame##suffix) {                                                      \
    if (likely(fake_stack.history))                                                                \
      return enter_remembered(frame, block, THIS_FRAME());                                         \
    const uintptr_t side = fake_stack_take(size);                                                  \
    return likely(side) ? enter_side(frame, block, side, THIS_FRAME()->return_address)             \
                        : enter_slow(frame, block, THIS_FRAME());                                  \
  }

FAKE_STACK_FRAME_ENTRY(, frame->size)
FAKE_STACK_FRAME_ENTRY(64, 64)
FAKE_STACK_FRAME_ENTRY(128, 128)
FAKE_STACK_FRAME_ENTRY(192, 192)
FAKE_STACK_FRAME_ENTRY(256, 256)

void __vptrsan_abandon_frames(void) { frames_abandon(); }

void __vptrsan_fill_shadow(void *shadow, int byte, size_t count) {
  bytes_fill(shadow, (uint8_t)byte, count);
}

void __vptrsan_enter_alloca(const struct vptrsan_frame *frame, void *variable, size_t size) {
  const size_t unit = VPTRSAN_FRAME_HEADER_SIZE;
  const uintptr_t begin = (uintptr_t)variable, used_end = begin + round_up(size, GRANULE);
  struct frame_header *header = enter_remembered(frame, (void *)(begin - unit), THIS_FRAME());
  header->dynamic_size = (uint32_t)size;
  shadow_fill(begin - unit, unit, VPTRSAN_SHADOW_FRAME_HEADER);
  shadow_allow(begin, size);
  shadow_fill(used_end, begin + round_down(size, unit) + 2 * unit - used_end,
              VPTRSAN_SHADOW_FRAME_REDZONE);
}

void __vptrsan_leave_allocas(void *low, void *high, int shadow_code) {
  if (low < high)
    shadow_fill((uintptr_t)low, (uintptr_t)high - (uintptr_t)low, (uint8_t)shadow_code);
}
