/* stack/frame_header.h: the start of every block of guarded locals, on the real or the fake stack.
 */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

struct frame_header {
  union {
    uintptr_t address; /* The header's own. Debuggers find the locals through it. */
    struct {
      uint32_t address_low;
      uint32_t dynamic_size; /* An alloca or a variable-length array keeps its size here. */
    };
  };
  const struct vptrsan_frame *frame;
  uintptr_t pc; /* An address in the function that owns the block. */
  union {
    /* On the fake stack: the unused block on the real stack, whose first word points back here.
     * On either stack, it is 0 once the function has returned. */
    uintptr_t owner;
    struct {
      uint32_t link_distance; /* On the real stack: from here to the function's frame pointer. */
      uint32_t seal;          /* See frames_seal. */
    };
  };
};
static_assert(sizeof(struct frame_header) == VPTRSAN_FRAME_HEADER_SIZE &&
                  offsetof(struct frame_header, owner) == VPTRSAN_FRAME_OWNER_OFFSET,
              "see abi.h");

/* Tells a header from whatever else has been written to its place. */
static inline bool frame_header_is_intact(const struct frame_header *header) {
  return header->address_low == (uint32_t)(uintptr_t)header;
}

static inline uintptr_t frame_header_link(const struct frame_header *header) {
  return (uintptr_t)header + header->link_distance;
}

/* The bytes from the header to the end of the last redzone. */
static inline size_t frame_header_extent(const struct frame_header *header) {
  return header->frame->size ? header->frame->size : header->dynamic_size + 3 * sizeof *header;
}
