/* heap/size_class.h: the slot sizes of slabs. A slot holds a block and then its redzone. */
#pragma once
#include "base/bits.h"

/* Slots grow by 16 bytes up to 256, and then by quarters of a power of two. Class 0 is none. */
enum { SMALL_CLASSES = 36, SIZE_CLASSES = 56 };
#define MAX_SMALL_SLOT (8 * KB)
#define MAX_SMALL_SIZE (MAX_SMALL_SLOT - 256)
#define MAX_SLAB_SIZE (256 * KB - 2 * KB)

ALWAYS_INLINE size_t class_slot_size(size_t size_class) {
  if (size_class < 16)
    return (size_class + 1) * 16;
  return (5 + size_class % 4) << (size_class / 4 + 2);
}

/* A larger block is indexed more wildly, so it gets a wider redzone. */
ALWAYS_INLINE size_t redzone_for(size_t size) {
  if (size <= 448)
    return size <= 48 ? 16 : size <= 96 ? 32 : 64;
  if (size <= 16 * KB - 256)
    return size <= 4 * KB - 128 ? 128 : 256;
  return size <= 32 * KB - 512 ? 512 : size <= 64 * KB - KB ? KB : 2 * KB;
}

/* `size` is at most MAX_SLAB_SIZE. */
static inline size_t class_for(size_t size) {
  const size_t last = max_size(size, 1) + redzone_for(size) - 1;
  if (last < 256)
    return last / 16;
  const unsigned shift = log2_floor(last) - 2;
  return 4 * (shift - 2) + (last >> shift) % 4;
}

/* The most that a slot of the class holds, less a redzone. */
static inline size_t class_capacity(size_t size_class) {
  size_t size = class_slot_size(size_class) - 16;
  while (size + redzone_for(size) > class_slot_size(size_class))
    size -= 16;
  return size;
}

/* How well every slot of the class is aligned. */
ALWAYS_INLINE size_t class_alignment(size_t size_class) {
  return min_size(class_slot_size(size_class) & -class_slot_size(size_class), 4 * KB);
}
