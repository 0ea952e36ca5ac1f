/* report/repeats.h: tells a bug that has already been reported or suppressed from a new one.
 *
 * Two faults are the same bug if they have the same kind and were reached by the same calls. A
 * recursion counts as one call, and so do the copies of a call that the optimiser makes. There are
 * three tests, each slower and more general than the one before: by key, by path and by source
 * lines. All but the first need the report lock. */
#pragma once
#include "report/fault.h"

/* Returns a hash of the fault's exact stack and of its object's history. A suppression may match
 * any frame of those, so only faults with equal keys are sure to be treated alike. */
uint64_t repeats_key(const struct fault *fault);
bool repeats_is_settled(uint64_t key);
/* Lets later faults with this key pass without waiting for the report lock. */
void repeats_settle(uint64_t key);

enum { REPEATS_MAX_CALLS = 128 };

/* A call path is a fault's stack without its recursions. */
struct call_path {
  uint64_t kind;
  size_t count;
  struct call {
    uint64_t function, place;
  } calls[REPEATS_MAX_CALLS];
};

void repeats_find_path(struct call_path *path, const struct fault *fault, const uintptr_t *frames,
                       size_t depth);
bool repeats_knows_path(const struct call_path *path);
/* Remembers the path, and returns whether its source lines are new. It asks the symbolizer. */
bool repeats_add_path(const struct call_path *path);

void repeats_forget_all(void);
