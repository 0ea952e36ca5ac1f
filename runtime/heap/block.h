/* heap/block.h: the heap's address ranges, and the description of a block that all its allocators
 * share. A block is the memory that the program asked for. A slot is the place that holds a block
 * and its redzone. */
#pragma once
#include "os/address_map.h"
#include "trace/depot.h"

/* The heap has fixed addresses, so that free finds a block's metadata by arithmetic alone. They
 * stay clear of the shadow, of executables, and of the kernel's mmap area in both of its
 * layouts. */
#define SLAB_ZONE_BYTES (HEAP_SLAB_BYTES / 2)
#define SMALL_ZONE HEAP_BEGIN
#define MEDIUM_ZONE (SMALL_ZONE + SLAB_ZONE_BYTES)
#define METADATA_ZONE (MEDIUM_ZONE + SLAB_ZONE_BYTES)
#define SLAB_HEADERS METADATA_ZONE
#define SPARE_PAGES (SLAB_HEADERS + GB / 2)
#define PAGED_METADATA (SLAB_HEADERS + GB)
#define SLAB_METADATA (PAGED_METADATA + 63 * GB)
#define LARGE_ZONE (HEAP_BEGIN + TB)
#define GUARDED_ZONE (LARGE_ZONE + 11 * TB)

/* A block's state is one byte. It is 0 unless the block is live, and then it holds the family of
 * functions that allocated the block, and the flags below. */
typedef uint8_t block_state;
enum {
  FAMILY_MALLOC = 1,
  FAMILY_NEW,
  FAMILY_NEW_ARRAY,
  FAMILY_POOL, /* A class's own operator new, under -fvptrsan-bypass-pools. */
  STATE_FAMILY = 0x07,
  STATE_ALIGNMENT = 0x38, /* A code for the alignment that operator new was given. */
  STATE_IGNORED = 0x40,   /* The block is never reported as a leak. */
  STATE_MARKED = 0x80,    /* The running leak check has reached the block. */
};

/* Returns the state of a new block. `new_alignment` is 0 unless an aligned operator new was called.
 * All alignments of 512 and more have the same code. */
ALWAYS_INLINE block_state block_state_for(unsigned family, size_t new_alignment) {
  const size_t code = new_alignment ? min_size(max_size(log2_floor(new_alignment), 3) - 2, 7) : 0;
  return (block_state)(family | code << 3);
}

struct block {
  uintptr_t begin;
  size_t size;
  block_state *state;
  trace_id allocated, freed; /* The two stacks are kept until the block's slot is reused. */
  bool was_reused;           /* An earlier block has had the same slot. */
};

typedef void block_visitor(const struct block *block, void *context);

#define MIN_ALIGNMENT ((size_t)16)
