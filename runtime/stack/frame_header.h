/* stack/frame_header.h: the header that starts every block of guarded locals, on the real stack or
 * the fake stack. The program can overwrite it, so check it with frame_header_is_intact before use.
 */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

struct frame_header {
  union {
    uintptr_t address; /* The header's own address. Debuggers find the locals through it. */
    struct {
      uint32_t address_low;
      uint32_t dynamic_size; /* An alloca or a variable-length array keeps its size here. */
    };
  };
  const struct vptrsan_frame *frame;
  uintptr_t pc; /* An address in the function that owns the block. */
  union {
    /* On the fake stack, this is the address of the function's unused block on the real stack,
     * whose first word points back here. On either stack, it is 0 once the function has returned.
     */
    uintptr_t owner;
    struct {
      uint32_t frame_pointer_offset; /* On the real stack: from here to the frame pointer. */
      uint32_t seal;                 /* See seals_make. */
    };
  };
};
static_assert(sizeof(struct frame_header) == VPTRSAN_FRAME_HEADER_SIZE &&
                  offsetof(struct frame_header, pc) == offsetof(struct vptrsan_frame_entry, pc) &&
                  offsetof(struct frame_header, owner) == VPTRSAN_FRAME_OWNER_OFFSET,
              "see abi.h");

/* Returns whether this is still a header, and not other data that was written over one. */
static inline bool frame_header_is_intact(const struct frame_header *header) {
  return header->address_low == (uint32_t)(uintptr_t)header;
}

/* Returns the frame pointer of the function that owns a block on the real stack. */
static inline uintptr_t frame_header_frame_pointer(const struct frame_header *header) {
  return (uintptr_t)header + header->frame_pointer_offset;
}

/* Returns the number of bytes from the header to the end of the block's last redzone. */
static inline size_t frame_header_extent(const struct frame_header *header) {
  return header->frame->size ? header->frame->size : header->dynamic_size + 3 * sizeof *header;
}
