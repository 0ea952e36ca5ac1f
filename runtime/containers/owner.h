/* containers/owner.h: notes in a block's redzone which standard container has the block. Only code
 * that may change the container writes this. */
#pragma once
#include "base/options.h"
#include "containers/views.h"
#include "heap/block.h"
#include "shadow/shadow.h"

/* This follows a container's block. The smallest redzone has room for it. */
struct owner {
  uint64_t container : 47; /* Its address, divided by 2. */
  uint64_t is_open : 1;    /* A call that may add elements has not returned yet. */
  uint64_t type : 16;      /* A larger element size is cut short, and only a deque needs it. */
  uint64_t seal;           /* It tells an owner from whatever else the redzone may hold. */
};
#define OWNER_MAX_TYPE UINT16_MAX

ALWAYS_INLINE uint64_t owner_seal(uintptr_t block) { return ~block; }

ALWAYS_INLINE struct owner *owner_after(uintptr_t block, size_t size) {
  return (struct owner *)round_up(block + size, GRANULE);
}

ALWAYS_INLINE bool owner_is_between_blocks(uintptr_t address) {
  const uint8_t code = *shadow_of(address);
  return code == VPTRSAN_SHADOW_HEAP_REDZONE || code == VPTRSAN_SHADOW_HEAP_FREED;
}

/* Returns whether the view is one whole live block with a redzone. A replaced operator new may have
 * cut it from an arena, and a block against a guard page has no room for the owner. */
ALWAYS_INLINE bool owner_has_whole_block(struct view view) {
  return is_within(view.block, HEAP_BEGIN, GUARDED_ZONE - HEAP_BEGIN) && view.size < TB &&
         owner_is_between_blocks(view.block - 1) && !owner_is_between_blocks(view.block) &&
         owner_is_between_blocks((uintptr_t)owner_after(view.block, view.size));
}

/* Returns false if the block needs no poison, or can have none. */
ALWAYS_INLINE bool owner_claim(struct view view, uintptr_t container, vptrsan_container_type type,
                               bool is_open) {
  if (view.end - view.begin >= view.size || !owner_has_whole_block(view) ||
      !options.detect_container_overflow)
    return false;
  *owner_after(view.block, view.size) =
      (struct owner){container / 2, is_open, type & OWNER_MAX_TYPE, owner_seal(view.block)};
  return true;
}
