/* members/members.c: hands an access that has met a mark to the code that made the mark. */
#include "members/members.h"
#include "members/destroyed.h"
#include "members/suspects.h"

/* A longer store to no member, such as a memset, removes the marks of live objects too. */
enum { MAX_COUNTED_STORE = 256 };

struct member_verdict members_classify(struct member_use use) {
  struct member_verdict verdict = {.state = MEMBER_USABLE};
  const bool writes = !use.path || use.path->flags & VPTRSAN_PATH_WRITES;
  if (!use.path && use.size > MAX_COUNTED_STORE) {
    marks_clear(use.address, use.size);
    return verdict;
  }
  const uintptr_t end = use.address + use.size;
  for (uintptr_t at = use.address; (at = marks_next(at, end));
       at = round_down(at, GRANULE) + GRANULE) {
    struct mark mark;
    const bool is_found = marks_find(at, &mark), is_live = is_found && mark.flags & MARK_IS_LIVE;
    if (is_live)
      verdict = suspects_classify(use, at, &mark);
    else if (is_found && use.path)
      verdict = destroyed_classify(use, at, &mark);
    if (verdict.state != MEMBER_USABLE)
      break;
    if (writes && !is_live && !destroyed_is_beside(at, end))
      marks_clear(at, min_size(end - at, GRANULE - at % GRANULE));
  }
  return verdict;
}
