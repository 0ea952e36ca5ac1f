/* entry/abi/frames.c: what a function with guarded locals calls on entry, to get the block that
 * holds them. `block` is the space that the function has set aside on the real stack, and `record`
 * is the entry point's own frame record. */
#include "os/threads.h"
#include "stack/fake_stack.h"
#include "stack/seals.h"

/* Puts the locals on the real stack. */
ALWAYS_INLINE void *enter_real(const struct vptrsan_frame *frame, void *block,
                               const struct frame_record *record) {
  *(struct frame_header *)block = (struct frame_header){
      .address = (uintptr_t)block,
      .frame = frame,
      .pc = record->return_address,
      .frame_pointer_offset = (uint32_t)((uintptr_t)record->outer - (uintptr_t)block),
      .seal = seals_make(this_thread.number, record->outer)};
  return block;
}

/* Puts the locals on the real stack, and adds the block to the thread's history, so that a report
 * can name a variable after the return. */
ALWAYS_INLINE void *enter_remembered(const struct vptrsan_frame *frame, void *block,
                                     const struct frame_record *record) {
  struct vptrsan_frame_history *history = __vptrsan_frame_history;
  if (likely(history))
    history->entries[history->count++ % VPTRSAN_FRAME_HISTORY_LENGTH] =
        (struct vptrsan_frame_entry){(uintptr_t)block, frame, record->return_address};
  return enter_real(frame, block, record);
}

/* Puts the locals in the fake frame at `fake`. That frame and the unused block point to each other.
 */
ALWAYS_INLINE void *enter_fake(const struct vptrsan_frame *frame, void *block, uintptr_t fake,
                               uintptr_t pc) {
  *(uintptr_t *)block = fake;
  *(struct frame_header *)fake =
      (struct frame_header){.address = fake, .frame = frame, .pc = pc, .owner = (uintptr_t)block};
  return (void *)fake;
}

/* Begins the definition of __vptrsan_`name`. The function preserves its caller's registers. abi.h
 * cannot declare that calling convention, so the C name differs from the symbol. */
#define FRAME_ENTRY_WITH(name, ...)                                                                \
  EXPORT KEEPS_REGISTERS void *name(__VA_ARGS__) __asm__("__vptrsan_" #name);                      \
  KEEPS_REGISTERS void *name(__VA_ARGS__)
#define FRAME_ENTRY(name) FRAME_ENTRY_WITH(name, const struct vptrsan_frame *frame, void *block)

FRAME_ENTRY(enter_frame) { return enter_real(frame, block, THIS_FRAME()); }

/* Searches the fake stack for room, and falls back on the real stack. */
ALWAYS_INLINE void *enter_by_search(const struct vptrsan_frame *frame, void *block,
                                    size_t alignment, const struct frame_record *record) {
  const uintptr_t room =
      __vptrsan_frame_history ? 0 : fake_stack_search(frame->size + alignment - VPTRSAN_FRAME_UNIT);
  return room ? enter_fake(frame, block, round_up(room, alignment), record->return_address)
              : enter_remembered(frame, block, record);
}

FRAME_ENTRY_WITH(enter_aligned_escaping_frame, const struct vptrsan_frame *frame, void *block,
                 size_t alignment) {
  return enter_by_search(frame, block, alignment, THIS_FRAME());
}

static KEEPS_REGISTERS void *enter_slow(const struct vptrsan_frame *frame, void *block,
                                        const struct frame_record *record) {
  return enter_by_search(frame, block, VPTRSAN_FRAME_UNIT, record);
}

/* Defines the entry for locals whose addresses may escape. The common frame sizes have an entry
 * each, so that the test for room is unrolled. */
#define FAKE_STACK_FRAME_ENTRY(suffix, size)                                                       \
  FRAME_ENTRY(enter_escaping_frame##suffix) {                                                      \
    if (likely(__vptrsan_frame_history))                                                           \
      return enter_remembered(frame, block, THIS_FRAME());                                         \
    const uintptr_t fake = fake_stack_take(size);                                                  \
    return likely(fake) ? enter_fake(frame, block, fake, THIS_FRAME()->return_address)             \
                        : enter_slow(frame, block, THIS_FRAME());                                  \
  }

FAKE_STACK_FRAME_ENTRY(, frame->size)
FAKE_STACK_FRAME_ENTRY(64, 64)
FAKE_STACK_FRAME_ENTRY(128, 128)
FAKE_STACK_FRAME_ENTRY(192, 192)
FAKE_STACK_FRAME_ENTRY(256, 256)

void __vptrsan_abandon_frames(void) { seals_abandon(); }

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
