/* containers/changes.h: keeps the poison on a standard container's spare capacity in step with its
 * size. The poison belongs to whoever may change the container, so there are no locks.
 *
 * The last three functions do the work of the entry points in abi.h. Vectors and libstdc++'s
 * std::string are handled inline. */
#pragma once
#include "containers/owner.h"
#include "containers/poison.h"

/* Opening a container lifts this much poison, so that most changes meet none. */
enum { CHANGES_OPENED_BYTES = 128 };
enum {
  CHANGES_GNU_STRING = VPTRSAN_CONTAINER_GNU_STRING + VPTRSAN_CONTAINER_LAYOUTS * sizeof(char)
};

void changes_open_any(uintptr_t container, vptrsan_container_type type);
bool changes_close_any(uintptr_t container, vptrsan_container_type type);

/* Each character that is added would meet a partly addressable granule, which is slow. The checks
 * of a string's indices cover the bytes that this leaves out. */
ALWAYS_INLINE struct view changes_rounded(struct view view, vptrsan_container_type type) {
  if (view_is_string(type))
    view.end = min_size(round_up(view.end, GRANULE), view.block + view.size);
  return view;
}

ALWAYS_INLINE void changes_open_block(struct view view, uintptr_t container,
                                      vptrsan_container_type type) {
  if (!owner_claim(view, container, type, true) ||
      (view.size <= MAX_TINY_SIZE && poison_fit_tiny(view.block, view.size, view.size)))
    return;
  poison_lift(view.end,
              min_size(round_up(view.end + CHANGES_OPENED_BYTES, GRANULE), view.block + view.size));
  if (view.begin != view.block)
    poison_lift(max_size(view.begin - CHANGES_OPENED_BYTES, view.block),
                round_up(view.begin, GRANULE));
}

/* The next three are for a vector or a string. */
ALWAYS_INLINE void changes_open_one(uintptr_t container, vptrsan_container_type type) {
  changes_open_block(changes_rounded(view_of(container, type), type), container, type);
}

ALWAYS_INLINE bool changes_close_one(uintptr_t container, vptrsan_container_type type) {
  struct view view = view_of(container, type);
  if (unlikely(view_has_underflowed(view, type)))
    return false;
  view = changes_rounded(view, type);
  if (owner_claim(view, container, type, false) &&
      !(view.size <= MAX_TINY_SIZE &&
        poison_fit_tiny(view.block, view.size, view.end - view.block)))
    poison_fit_end(view.block, view.end, view.block + view.size);
  return true;
}

ALWAYS_INLINE bool changes_extend_one(uintptr_t container, vptrsan_container_type type) {
  struct view view = view_of(container, type);
  const uintptr_t old_end = view.end;
  view.end += view_element_size(type);
  if (unlikely(view.end - view.block > view.size))
    return true;
  if (heap_owns(old_end))
    poison_lift(old_end, changes_rounded(view, type).end);
  return false;
}

ALWAYS_INLINE void changes_open(uintptr_t container, vptrsan_container_type type) {
  if (type == CHANGES_GNU_STRING)
    changes_open_one(container, CHANGES_GNU_STRING);
  else
    changes_open_any(container, type);
}

/* Returns false if the container has lost more elements than it had. */
ALWAYS_INLINE bool changes_close(uintptr_t container, vptrsan_container_type type) {
  if (type == CHANGES_GNU_STRING)
    return changes_close_one(container, CHANGES_GNU_STRING);
  return likely(view_layout(type) == VPTRSAN_CONTAINER_VECTOR) ? changes_close_one(container, type)
                                                               : changes_close_any(container, type);
}

/* Returns whether changes_close must follow. */
ALWAYS_INLINE bool changes_extend(uintptr_t container, vptrsan_container_type type) {
  if (type == CHANGES_GNU_STRING)
    return changes_extend_one(container, CHANGES_GNU_STRING);
  if (likely(view_layout(type) != VPTRSAN_CONTAINER_LLVM_DEQUE && view_element_size(type)))
    return changes_extend_one(container, type);
  changes_open_any(container, type);
  return true;
}
