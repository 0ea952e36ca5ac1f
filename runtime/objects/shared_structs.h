/* objects/shared_structs.h: decides whether two source files disagree on a struct that they share.
 * It keeps no state, so the command-line tool shares it. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* One file's definition of a struct, and the functions that take it. */
struct struct_user {
  const struct vptrsan_shared_struct *entry;
  const struct vptrsan_class *layout;
};

/* Returns whether two takers of one symbol are one function in the program. */
typedef bool shared_structs_linker(vptrsan_taker a, vptrsan_taker b, void *context);

static inline bool shared_structs_are_identical(const struct vptrsan_identity *a,
                                                const struct vptrsan_identity *b) {
  return a->shape == b->shape && a->order == b->order;
}

/* Within one executable or library, a symbol names one function, unless both files have a
 * definition that cannot be merged. One of those must have been made local. */
static inline bool shared_structs_are_linked_statically(vptrsan_taker a, vptrsan_taker b) {
  return !(a & b & VPTRSAN_TAKER_IS_DEFINED) || (a | b) & VPTRSAN_TAKER_IS_INLINE;
}

/* Returns the hash of a function that both files share, and to which the difference between their
 * layouts matters. Returns 0 if there is none. The structs must have the same name. */
vptrsan_taker shared_structs_find_conflict(struct struct_user a, struct struct_user b,
                                           shared_structs_linker *are_linked, void *context);
