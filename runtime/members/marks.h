/* members/marks.h: says why a granule's shadow byte has VPTRSAN_SHADOW_MARKED.
 *
 * A mark covers one object. Each of its granules has an entry in a side table, which counts only
 * while the granule's flag is set, so whatever rewrites the shadow also removes the mark. The entry
 * of the first granule describes the object, and the others lead to that one.
 *
 * A mark belongs to the thread that owns the object, so there is no lock. Nothing here calls libc,
 * and the shadow must be mapped. */
#pragma once
#include "objects/word_table.h"
#include "shadow/shadow.h"
#include "trace/depot.h"

/* An object starts at a multiple of MARK_ALIGNMENT, and only its first MARK_MAX_BYTES are marked.
 */
enum { MARK_ALIGNMENT = 4, MARK_MAX_BYTES = UINT16_MAX - 3, MARK_DETAIL_BITS = 14 };

/* The low flags are those of enum vptrsan_destruction. */
enum mark_flag {
  MARK_IS_LINKED = 16, /* A pool has written its link into one of the members. */
  MARK_IS_LIVE = 32,   /* The object is alive, and members/suspects.h has marked it. */
};

struct mark {
  uintptr_t object;
  trace_id trace;
  unsigned flags;
};

/* Marks [object, object + size), which must be readable, as a destroyed object. */
void marks_set_destroyed(uintptr_t object, size_t size, trace_id trace, unsigned flags);
/* Marks the range with MARK_IS_LIVE, and stores `detail` with it. The range is not read. It must
 * start a granule, and be longer than one. */
void marks_set_live(uintptr_t object, size_t size, trace_id trace, uint32_t detail);

/* Returns the first address in the range whose granule is marked, or 0. */
uintptr_t marks_next(uintptr_t begin, uintptr_t end) CORE_API(marks_next);
/* Reads the entry for `address`, even if its granule is no longer marked. The object may end before
 * `address`. Returns false if there is no entry. */
bool marks_find(uintptr_t address, struct mark *mark);
/* Changes the flags of the whole object that `mark` was read from. */
void marks_change_flags(const struct mark *mark, unsigned set, unsigned clear);
/* Does the work of __vptrsan_amend_mark, for any address in the object. */
void marks_amend(uintptr_t address, unsigned how);
/* These read and write the detail of a live object's mark. It is 0 if it has been lost. */
uint32_t marks_detail(const struct mark *mark);
void marks_set_detail(const struct mark *mark, uint32_t detail);
/* Returns false if the start of a destroyed object has changed since, by a store that left its
 * mark. `size` is as it was given to marks_set_destroyed. */
bool marks_bytes_are_unchanged(const struct mark *mark, size_t size);
/* Removes the flag from each granule that the range touches. */
void marks_clear(uintptr_t begin, size_t size) CORE_API(marks_clear);
/* Does the same, but writes nothing if the range has no mark. */
KEEPS_REGISTERS void marks_clear_if_any(uintptr_t begin, size_t size);
/* Handles a store of one whole granule, to no member, if all that it meets is the mark of a
 * destroyed object. That is how a pool writes its link. Returns false, having done nothing, in any
 * other case. */
KEEPS_ALL_REGISTERS bool marks_overwrite_granule(uintptr_t address)
    CORE_API(marks_overwrite_granule);
