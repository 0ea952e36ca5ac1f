/* heap/size_class.h: the slot sizes of slabs. A slot holds a block and then its redzone. */
#pragma once
#include "base/bits.h"

/* Slot sizes grow in steps of 16 bytes up to 256, and then in four steps for each power of two.
 * Class 0 is not used. */
enum { SMALL_CLASSES = 36, SIZE_CLASSES = 56 };
#define MAX_SMALL_SLOT (8 * KB)
#define MAX_SMALL_SIZE (MAX_SMALL_SLOT - 256)
#define MAX_SLAB_SIZE (256 * KB - 2 * KB)

ALWAYS_INLINE size_t size_class_slot_size(size_t size_class) {
  if (size_class < 16)
    return (size_class + 1) * 16;
  return (5 + size_class % 4) << (size_class / 4 + 2);
}

/* Returns the least redzone for a block of this size. A larger block gets a wider one, because a
 * wrong index lands further from it. */
ALWAYS_INLINE size_t size_class_redzone(size_t size) {
  if (size <= 448)
    return size <= 48 ? 16 : size <= 96 ? 32 : 64;
  if (size <= 16 * KB - 256)
    return size <= 4 * KB - 128 ? 128 : 256;
  return size <= 32 * KB - 512 ? 512 : size <= 64 * KB - KB ? KB : 2 * KB;
}

/* Returns the smallest class whose slots hold the block and its redzone. `size` is at most
 * MAX_SLAB_SIZE. */
static inline size_t size_class_for(size_t size) {
  const size_t last = max_size(size, 1) + size_class_redzone(size) - 1;
  if (last < 256)
    return last / 16;
  const unsigned shift = log2_floor(last) - 2;
  return 4 * (shift - 2) + (last >> shift) % 4;
}

/* Returns the size of the largest block that a slot of this class holds. */
static inline size_t size_class_capacity(size_t size_class) {
  size_t size = size_class_slot_size(size_class) - 16;
  while (size + size_class_redzone(size) > size_class_slot_size(size_class))
    size -= 16;
  return size;
}

/* Returns the alignment that every slot of this class has. */
ALWAYS_INLINE size_t size_class_alignment(size_t size_class) {
  return min_size(size_class_slot_size(size_class) & -size_class_slot_size(size_class), 4 * KB);
}
