/* containers/views.h: reads the standard containers of libstdc++ and libc++. Their layouts are part
 * of those libraries' stable ABIs. These functions read only the container and a deque's map. */
#pragma once
#include "base/bits.h"
#include "base/bytes.h"
#include "vptrsan/abi.h"

/* A view is one block of a container's storage, and the part of it that holds elements. A string's
 * terminator counts as an element. */
struct view {
  uintptr_t block, begin, end;
  size_t size;
};

ALWAYS_INLINE unsigned view_layout(vptrsan_container_type type) {
  return type % VPTRSAN_CONTAINER_LAYOUTS;
}
ALWAYS_INLINE size_t view_element_size(vptrsan_container_type type) {
  return type / VPTRSAN_CONTAINER_LAYOUTS;
}
ALWAYS_INLINE bool view_is_string(vptrsan_container_type type) {
  return view_layout(type) == VPTRSAN_CONTAINER_GNU_STRING ||
         view_layout(type) == VPTRSAN_CONTAINER_LLVM_STRING;
}

/* Returns the only block of a vector or a string. That of a short string is inside the string. */
ALWAYS_INLINE struct view view_of(uintptr_t container, vptrsan_container_type type) {
  enum { GNU_SHORT_AT = 16, GNU_SHORT_BYTES = 16, LLVM_STRING_BYTES = 24 };
  const loose_u64 *word = (const loose_u64 *)container;
  const size_t unit = view_element_size(type);
  if (view_layout(type) == VPTRSAN_CONTAINER_VECTOR)
    return (struct view){word[0], word[0], word[1], word[2] - word[0]};
  if (view_layout(type) == VPTRSAN_CONTAINER_GNU_STRING)
    return (struct view){word[0], word[0], word[0] + (word[1] + 1) * unit,
                         word[0] == container + GNU_SHORT_AT ? GNU_SHORT_BYTES
                                                             : (word[2] + 1) * unit};
  if (word[0] & 1)
    return (struct view){word[2], word[2], word[2] + (word[1] + 1) * unit, (word[0] - 1) * unit};
  const uintptr_t text = container + unit;
  return (struct view){text, text, text + ((uint8_t)word[0] / 2 + 1) * unit,
                       LLVM_STRING_BYTES - unit};
}

/* Returns whether the container has lost more elements than it had. A string's terminator is then
 * before its start. */
ALWAYS_INLINE bool view_has_underflowed(struct view view, vptrsan_container_type type) {
  return view.end - view.begin > view.size || (view_is_string(type) && view.end == view.begin);
}

/* libstdc++'s basic_stringbuf uses the whole capacity of its string as the put area, and leaves the
 * string's size behind. The pointers to that area lie this far before the string. */
enum { VIEW_PUT_BEGIN_BEFORE = 40, VIEW_PUT_END_BEFORE = 24 };
ALWAYS_INLINE bool view_is_put_area(struct view view, uintptr_t container,
                                    vptrsan_container_type type) {
  return word_at(container - VIEW_PUT_BEGIN_BEFORE) == view.block &&
         word_at(container - VIEW_PUT_END_BEFORE) ==
             view.block + view.size - view_element_size(type);
}

/* This is libc++'s std::deque. The elements are numbered from the start of the first block. */
struct deque {
  uintptr_t map_storage;
  const uintptr_t *blocks, *blocks_end;
  uintptr_t map_storage_end;
  size_t first, count;
};

ALWAYS_INLINE size_t view_container_size(vptrsan_container_type type) {
  if (view_layout(type) == VPTRSAN_CONTAINER_LLVM_DEQUE)
    return sizeof(struct deque);
  return (view_layout(type) == VPTRSAN_CONTAINER_GNU_STRING ? 4 : 3) * sizeof(void *);
}

ALWAYS_INLINE size_t view_deque_block_length(vptrsan_container_type type) {
  return view_element_size(type) < 256 ? 4 * KB / view_element_size(type) : 16;
}

ALWAYS_INLINE struct view view_of_deque(const struct deque *deque, vptrsan_container_type type,
                                        size_t index) {
  const size_t length = view_deque_block_length(type), unit = view_element_size(type);
  const size_t low = index * length, begin = max_size(deque->first, low),
               end = min_size(deque->first + deque->count, low + length);
  const uintptr_t block = deque->blocks[index];
  if (begin >= end)
    return (struct view){block, block, block, length * unit};
  return (struct view){block, block + (begin - low) * unit, block + (end - low) * unit,
                       length * unit};
}
