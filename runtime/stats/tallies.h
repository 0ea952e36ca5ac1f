/* stats/tallies.h: counts the live blocks by stack, and the live objects by class. A count does not
 * stop other threads, so it may miss their newest blocks. */
#pragma once
#include "trace/depot.h"

/* The count and the bytes for one key, which is a stack or a vptr. `sample` is the address of one
 * of the objects counted. */
struct tally {
  uintptr_t key, sample;
  size_t count, bytes;
};
enum { TALLY_SLOTS = 2 * (TRACE_ID_MASK + 1) };

/* A hash table of tallies. `index` holds the position of each in `records`, plus one. */
struct tallies {
  uint32_t index[TALLY_SLOTS];
  size_t used, bytes;
  struct tally records[TALLY_SLOTS / 2];
};

/* Both return the tallies with the most bytes first. With `everywhere`, the objects in static
 * storage, on stacks and in the program's own mappings count too, and no other thread may be
 * running. */
struct tallies *tallies_by_stack(void);
struct tallies *tallies_by_class(bool everywhere);
void tallies_free(struct tallies *t);
