/* generations/slots.h: counts the objects that pools build at each address, and judges the use of a
 * pointer to one that has been replaced. docs/pools.md states the rules.
 * Any thread may call in. A slot's record belongs to the thread that builds or destroys there. */
#pragma once
#include "members/member_use.h"

/* This is set once the first generation has begun. */
extern bool slots_are_in_use CORE_API(slots_are_in_use);

vptrsan_generation slots_begin(uintptr_t object, const struct vptrsan_class *c,
                               const struct frame_record *frame) CORE_API(slots_begin);
/* Records the destruction of the object that `use` names, if it has a generation. `generation` may
 * be 0, and then `use.address` must be the object's start. */
void slots_end(struct member_use use, vptrsan_generation generation,
               const struct frame_record *frame) CORE_API(slots_end);

ALWAYS_INLINE bool slots_is_replaced(vptrsan_generation generation) {
  const uint16_t *counter = (const uint16_t *)(generation >> VPTRSAN_GENERATION_BITS);
  return generation && __atomic_load_n(counter, __ATOMIC_RELAXED) != (uint16_t)generation;
}

/* Lets pointers of this generation name the slot's present object, until that too is replaced. */
void slots_excuse(vptrsan_generation generation) CORE_API(slots_excuse);

/* A copy over a whole object and more, such as a snapshot that is restored, may bring back any
 * earlier object. So it excuses all generations of the slots that it covers. */
enum { SLOTS_LONGEST_IGNORED_COPY = 64 };
void slots_note_copy(uintptr_t to, size_t size) CORE_API(slots_note_copy);

/* Judges the use of a pointer whose object has been replaced. If the path has no steps, the use is
 * of a vptr. It may take the loader's lock. */
struct member_verdict slots_classify(struct member_use use, vptrsan_generation generation)
    CORE_API(slots_classify);

/* Gives back the records of memory that is being unmapped or divided anew, and the generations of
 * the pointers in it. */
void slots_forget(uintptr_t begin, size_t size) CORE_API(slots_forget);
