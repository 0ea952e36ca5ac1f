/* containers/changes.c: follows the size of any standard container, such as a deque. */
#include "containers/changes.h"

static bool has_underflowed(const struct deque *deque, vptrsan_container_type type) {
  return deque->count > (size_t)(deque->blocks_end - deque->blocks) * view_deque_block_length(type);
}

/* Visits the blocks at both ends of a deque. Those in between are full. */
static bool change_deque(const struct deque *deque, vptrsan_container_type type, bool opens) {
  if (!view_element_size(type) || type > OWNER_MAX_TYPE)
    return true;
  if (has_underflowed(deque, type))
    return false;
  const size_t length = view_deque_block_length(type), first = deque->first / length,
               last = (deque->first + deque->count) / length;
  for (size_t i = 0; deque->blocks + i < deque->blocks_end;
       i = i == first ? max_size(i + 1, last) : i + 1) {
    const struct view view = view_of_deque(deque, type, i);
    if (opens)
      changes_open_block(view, (uintptr_t)deque, type);
    else if (owner_claim(view, (uintptr_t)deque, type, false))
      poison_fit(view);
  }
  return true;
}

void changes_open_any(uintptr_t container, vptrsan_container_type type) {
  if (view_layout(type) == VPTRSAN_CONTAINER_LLVM_DEQUE)
    change_deque((const struct deque *)container, type, true);
  else
    changes_open_one(container, type);
}

bool changes_close_any(uintptr_t container, vptrsan_container_type type) {
  return view_layout(type) == VPTRSAN_CONTAINER_LLVM_DEQUE
             ? change_deque((const struct deque *)container, type, false)
             : changes_close_one(container, type);
}
