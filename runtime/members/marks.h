/* members/marks.h: says why a granule's shadow byte has VPTRSAN_SHADOW_MARKED.
 *
 * A mark covers one object. Each of its granules has an entry in a side table, which counts only
 * while the granule's flag is set, so whatever rewrites the shadow also removes the mark. The flags
 * that concern the whole object are in the entry of its first granule.
 *
 * A mark belongs to the thread that owns the object, so there is no lock. Nothing here calls libc,
 * and the shadow must be mapped. */
#pragma once
#include "objects/word_table.h"
#include "shadow/shadow.h"
#include "trace/depot.h"

/* An object starts at a multiple of MARK_ALIGNMENT, and only its first MARK_MAX_BYTES are marked.
 */
enum { MARK_ALIGNMENT = 4, MARK_MAX_BYTES = UINT16_MAX - 3, MARK_DETAIL_BITS = 20 };

/* The low flags are those of enum vptrsan_destruction. */
enum mark_flag {
  MARK_IS_LINKED = 16, /* A pool has written its link into one of the members. */
  MARK_IS_LIVE = 32,   /* The object is alive, and members/suspects.h has marked it. */
};

struct mark {
  uintptr_t object;
  trace_id trace;
  unsigned flags;
  uint32_t detail; /* For a destroyed object, it is a hash of the granule's bytes. */
};

/* Marks [object, object + size), which must be readable, as a destroyed object. */
void marks_set_destroyed(uintptr_t object, size_t size, trace_id trace, unsigned flags);
/* Marks the range with MARK_IS_LIVE, and gives each granule `detail`. It does not read the range.
 */
void marks_set_live(uintptr_t object, size_t size, trace_id trace, uint32_t detail);

/* Returns the first address in the range whose granule is marked, or 0. */
uintptr_t marks_next(uintptr_t begin, uintptr_t end) CORE_API(marks_next);
/* Reads the entry for `address`, even if its granule is no longer marked. The object may end before
 * `address`. Returns false if there is no entry. */
bool marks_find(uintptr_t address, struct mark *mark);
/* Changes the flags of the whole object that `mark` was read from. */
void marks_change_flags(const struct mark *mark, unsigned set, unsigned clear);
void marks_set_detail(uintptr_t address, uint32_t detail);
/* Returns whether the marked granules of a destroyed object still hold the bytes they had then. */
bool marks_bytes_are_unchanged(const struct mark *mark, size_t size);
/* Removes the flag from each granule that the range touches. */
void marks_clear(uintptr_t begin, size_t size);
