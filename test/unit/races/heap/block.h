/* Moves the heap into the lowest 2 TB, which ThreadSanitizer leaves to the program. There is room
 * for the slabs and for the smallest size of large block. */
#pragma once
#include_next "heap/block.h"

#undef HEAP_BEGIN
#undef HEAP_BYTES
#define HEAP_BEGIN (256 * GB)
#define HEAP_BYTES (TB + 512 * GB)
#define heap_owns(address) is_within(address, HEAP_BEGIN, HEAP_BYTES)
