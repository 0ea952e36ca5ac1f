/* entry/heap/frames.c: functions with guarded locals begin their frames. */
#include "shadow/side_stack.h"

ALWAYS_INLINE void *enter_real(const struct vptrsan_frame *frame, void *block, size_t dynamic_size,
                               const struct frame_link *link) {
  *(struct frame_header *)block =
      (struct frame_header){(uint32_t)(uintptr_t)block, (uint32_t)dynamic_size, frame,
                            link->return_address, (uintptr_t)link->outer};
  return block;
}

ALWAYS_INLINE void *enter_side(const struct vptrsan_frame *frame, void *block, uintptr_t side,
                               uintptr_t pc) {
  *(uintptr_t *)block = side;
  *(struct frame_header *)side =
      (struct frame_header){(uint32_t)side, 0, frame, pc, (uintptr_t)block};
  return (void *)side;
}

/* abi.h cannot name their convention, so these go by other names in C. */
#define FRAME_ENTRY_WITH(name, ...)                                                                \
  EXPORT KEEPS_REGISTERS void *name(__VA_ARGS__) __asm__("__vptrsan_" #name);                      \
  KEEPS_REGISTERS void *name(__VA_ARGS__)
#define FRAME_ENTRY(name) FRAME_ENTRY_WITH(name, const struct vptrsan_frame *frame, void *block)

FRAME_ENTRY(enter_frame) { return enter_real(frame, block, 0, THIS_FRAME()); }

ALWAYS_INLINE void *enter_by_search(const struct vptrsan_frame *frame, void *block,
                                    size_t alignment, const struct frame_link *link) {
  const uintptr_t room = side_stack_search(frame->size + alignment - VPTRSAN_FRAME_UNIT);
  return room ? enter_side(frame, block, round_up(room, alignment), link->return_address)
              : enter_real(frame, block, 0, link);
}

FRAME_ENTRY_WITH(enter_aligned_side_frame, const struct vptrsan_frame *frame, void *block,
                 size_t alignment) {
  return enter_by_search(frame, block, alignment, THIS_FRAME());
}

static KEEPS_REGISTERS void *enter_slowly(const struct vptrsan_frame *frame, void *block,
                                          const struct frame_link *link) {
  return enter_by_search(frame, block, VPTRSAN_FRAME_UNIT, link);
}

#define SIDE_FRAME_ENTRY(suffix, size)                                                             \
  FRAME_ENTRY(enter_side_frame##suffix) {                                                          \
    const uintptr_t side = side_stack_take(size);                                                  \
    return likely(side) ? enter_side(frame, block, side, THIS_FRAME()->return_address)             \
                        : enter_slowly(frame, block, THIS_FRAME());                                \
  }

SIDE_FRAME_ENTRY(, frame->size)
SIDE_FRAME_ENTRY(64, 64)
SIDE_FRAME_ENTRY(128, 128)
SIDE_FRAME_ENTRY(192, 192)
SIDE_FRAME_ENTRY(256, 256)

void *__vptrsan_on_real_stack(void *address) {
  const struct frame_header *header = side_stack_live_frame((uintptr_t)address);
  return header ? (void *)(header->owner + ((uintptr_t)address - (uintptr_t)header)) : address;
}

void __vptrsan_fill_shadow(void *shadow, int byte, size_t count) {
  bytes_fill(shadow, (uint8_t)byte, count);
}

void __vptrsan_enter_alloca(const struct vptrsan_frame *frame, void *variable, size_t size) {
  const size_t unit = VPTRSAN_FRAME_HEADER_SIZE;
  const uintptr_t begin = (uintptr_t)variable, used_end = begin + round_up(size, GRANULE);
  enter_real(frame, (void *)(begin - unit), size, THIS_FRAME());
  shadow_fill(begin - unit, unit, VPTRSAN_SHADOW_FRAME_HEADER);
  shadow_allow(begin, size);
  shadow_fill(used_end, begin + round_down(size, unit) + 2 * unit - used_end,
              VPTRSAN_SHADOW_FRAME_REDZONE);
}

void __vptrsan_leave_allocas(void *low, void *high) {
  if (low < high)
    shadow_fill((uintptr_t)low, (uintptr_t)high - (uintptr_t)low, 0);
}
