/* heap/block.h: the heap's address ranges, and what all its allocators know of a block. */
#pragma once
#include "os/address_map.h"
#include "trace/depot.h"

/* Fixed addresses let free find a block's metadata by arithmetic alone. They are clear of the
 * shadow, of executables, and of the kernel's mmap area in both of its layouts. */
#define SLAB_ZONE_BYTES (256 * GB)
#define SMALL_ZONE HEAP_BEGIN
#define MEDIUM_ZONE (SMALL_ZONE + SLAB_ZONE_BYTES)
#define METADATA_ZONE (MEDIUM_ZONE + SLAB_ZONE_BYTES)
#define SLAB_HEADERS METADATA_ZONE
#define SPARE_PAGES (SLAB_HEADERS + GB / 2)
#define PAGED_RECORDS (SLAB_HEADERS + GB)
#define SLAB_RECORDS (PAGED_RECORDS + 63 * GB)
#define LARGE_ZONE (HEAP_BEGIN + TB)
#define GUARDED_ZONE (LARGE_ZONE + 11 * TB)

/* A block's state is one byte, and 0 unless the block is live. */
typedef uint8_t block_state;
enum {
  FAMILY_MALLOC = 1,
  FAMILY_NEW,
  FAMILY_NEW_ARRAY,
  FAMILY_POOL, /* From a class's operator new, under -fvptrsan-bypass-pools. */
  STATE_FAMILY = 0x07,
  STATE_ALIGNMENT = 0x38, /* What operator new was given. */
  STATE_IGNORED = 0x40,   /* Never a leak. */
  STATE_MARKED = 0x80,    /* Only during a leak check. */
};

/* Alignments of 512 and more share a code. */
ALWAYS_INLINE block_state state_for(unsigned family, size_t new_alignment) {
  const size_t code = new_alignment ? min_size(max_size(log2_floor(new_alignment), 3) - 2, 7) : 0;
  return (block_state)(family | code << 3);
}

struct block {
  uintptr_t begin;
  size_t size;
  block_state *state;
  trace_id allocated, freed; /* These last until the block's place is used again. */
  bool was_reused;           /* An earlier block has had this block's place. */
};

typedef void block_visitor(const struct block *block, void *context);

#define MIN_ALIGNMENT ((size_t)16)
