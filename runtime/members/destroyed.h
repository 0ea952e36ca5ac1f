/* members/destroyed.h: marks destroyed objects whose storage lives on, and decides whether a use of
 * one is an error. docs/pools.md states the rules. There is no lock, and the shadow must be mapped.
 */
#pragma once
#include "members/marks.h"
#include "members/member_use.h"

/* A mark starts at a multiple of MARK_ALIGNMENT. So the tag of a destruction's trace holds, beside
 * the number of the class, how far behind the mark's start the object begins. */
enum { DESTROYED_SKEW_SHIFT = 18 };
ALWAYS_INLINE uint32_t destroyed_tag(uintptr_t object, uint32_t class_number) {
  return class_number | (uint32_t)(object % MARK_ALIGNMENT) << DESTROYED_SKEW_SHIFT;
}

/* These mark an object, unless its destructor has given the storage away. `how` is a set of
 * enum vptrsan_destruction. For a polymorphic object, `vptr_at` may be any of its vptrs. */
void destroyed_mark(uintptr_t object, const struct vptrsan_class *c, unsigned how, trace_id trace);
void destroyed_mark_polymorphic(uintptr_t vptr_at, unsigned how);

/* Returns whether [begin, end) misses every destroyed object in the marked granule that holds
 * `begin`, and there is such an object. */
bool destroyed_is_beside(uintptr_t begin, uintptr_t end);

/* Judges a use that has met the mark at `at`, as far as the marks alone can tell. A write that is
 * no error removes the marks that it outdates. It does not call libc. */
struct member_verdict destroyed_classify(struct member_use use, uintptr_t at,
                                         const struct mark *mark);
/* Returns whether such a verdict holds, although uninstrumented code leaves marks in place when it
 * builds an object. If not, it removes the mark. It takes the loader's lock. */
bool destroyed_confirm(const struct member_verdict *verdict) CORE_API(destroyed_confirm);
