/* report/repeats.h: tells a bug that has been dealt with from a new one.
 *
 * Two faults are one bug if they are of one kind and were reached by the same calls. A recursion
 * counts as one call, and so do the copies of a call that the optimiser makes. The tests below get
 * slower and more general in turn. All but the first need the report lock. */
#pragma once
#include "report/fault.h"

/* Names the fault's very stack, and its object's history, since a suppression may match any frame.
 */
uint64_t repeats_key(const struct fault *fault);
bool repeats_is_settled(uint64_t key);
/* Lets later faults with this key pass without waiting for the report lock. */
void repeats_settle(uint64_t key);

enum { REPEATS_MAX_CALLS = 128 };

/* A fault's stack, less its recursions. */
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
