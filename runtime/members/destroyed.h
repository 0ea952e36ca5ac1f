/* members/destroyed.h: decides whether the use of a destroyed object is an error.
 * docs/pools.md states the rules. There is no lock, and the shadow must be mapped.
 */
#pragma once
#include "members/marks.h"
#include "members/member_use.h"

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
