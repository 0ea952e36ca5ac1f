/* members/marks.c: the side table behind VPTRSAN_SHADOW_MARKED. */
#include "members/marks.h"

/* From its lowest bit, an entry holds the trace, the distance back to the object's start in units
 * of MARK_ALIGNMENT, the flags and the detail. */
enum { DISTANCE_SHIFT = TRACE_ID_BITS, FLAGS_SHIFT = DISTANCE_SHIFT + 14, DETAIL_SHIFT = 44 };
enum { DISTANCE_MASK = (1 << 14) - 1, FLAGS_MASK = 0x7f, MAX_COMPARED_BYTES = 512 };
static_assert(DETAIL_SHIFT + MARK_DETAIL_BITS == 64, "the fields fill an entry");

/* An object that starts in the middle of a granule has its first entry in the second table. The
 * granule's entry in the first table then has this bit, and may belong to another object. */
#define HAS_UPPER_HALF ((uint64_t)(FLAGS_MASK + 1) << FLAGS_SHIFT)
static word_table tables[2];

static bool is_upper_half(uintptr_t address) { return address & MARK_ALIGNMENT; }

static uint64_t *entry_for(uintptr_t address) {
  uint64_t *lower = word_table_find(tables[0], address);
  return lower && is_upper_half(address) && *lower & HAS_UPPER_HALF
             ? word_table_find(tables[1], address)
             : lower;
}

/* Hashes the bytes from `begin` to `end` or to the end of the granule. */
ALWAYS_INLINE uint32_t hash_bytes(uintptr_t begin, uintptr_t end) {
  uint64_t word = word_at(round_down(begin, GRANULE)) >> 8 * (begin % GRANULE);
  if (unlikely(end - begin < GRANULE))
    word <<= 8 * (GRANULE - (end - begin));
  return (uint32_t)((word ^ word >> 32) * HASH_MULTIPLIER >> (64 - MARK_DETAIL_BITS));
}

/* Marks the part of a granule that starts at `at`, where another object may own the rest. */
static void set_half(uintptr_t at, uint64_t entry) {
  uint64_t *lower = word_table_make(tables[0], at);
  const bool was_marked =
      __atomic_fetch_or(shadow_of(at), VPTRSAN_SHADOW_MARKED, __ATOMIC_RELAXED) &
      VPTRSAN_SHADOW_MARKED;
  const uint64_t other = was_marked ? *lower : 0;
  if (is_upper_half(at))
    *word_table_make(tables[1], at) = entry;
  *lower = is_upper_half(at) ? other | HAS_UPPER_HALF : entry | (other & HAS_UPPER_HALF);
}

ALWAYS_INLINE void set(uintptr_t object, size_t size, uint64_t common, bool hashes) {
  const uintptr_t end = object + min_size(size, MARK_MAX_BYTES);
  if (object % MARK_ALIGNMENT)
    return;
  for (uintptr_t at = object; at < end; at = round_down(at, GRANULE) + GRANULE) {
    uint8_t *shadow = shadow_of(at);
    if (*shadow & VPTRSAN_SHADOW_POISON)
      return;
    const uint64_t entry = common | (at - object) / MARK_ALIGNMENT << DISTANCE_SHIFT |
                           (hashes ? (uint64_t)hash_bytes(at, end) << DETAIL_SHIFT : 0);
    /* A live object's range may reach into memory that another thread is using. */
    if (unlikely(is_upper_half(at) || end - at <= MARK_ALIGNMENT)) {
      set_half(at, entry);
    } else {
      *word_table_make(tables[0], at) = entry;
      if (hashes && likely(end - at >= GRANULE))
        *shadow |= VPTRSAN_SHADOW_MARKED;
      else
        __atomic_fetch_or(shadow, VPTRSAN_SHADOW_MARKED, __ATOMIC_RELAXED);
    }
  }
}

void marks_set_destroyed(uintptr_t object, size_t size, trace_id trace, unsigned flags) {
  set(object, size, trace | (uint64_t)flags << FLAGS_SHIFT, true);
}

void marks_set_live(uintptr_t object, size_t size, trace_id trace, uint32_t detail) {
  set(object, size,
      trace | (uint64_t)MARK_IS_LIVE << FLAGS_SHIFT | (uint64_t)detail << DETAIL_SHIFT, false);
}

uintptr_t marks_next(uintptr_t begin, uintptr_t end) {
  if (begin >= end)
    return 0;
  const uint8_t *first = shadow_of(begin);
  const uint8_t *found =
      shadow_scan(first, (size_t)(shadow_of(end - 1) - first) + 1, VPTRSAN_SHADOW_MARKED);
  return found ? max_size(begin, shadow_address(found)) : 0;
}

static unsigned flags_of(uint64_t entry) { return entry >> FLAGS_SHIFT & FLAGS_MASK; }
static size_t distance_of(uint64_t entry) {
  return (entry >> DISTANCE_SHIFT & DISTANCE_MASK) * MARK_ALIGNMENT;
}

/* Returns the object's first entry, or null if a later mark has taken its place. */
static uint64_t *first_entry(const struct mark *mark) {
  uint64_t *entry = word_table_find(tables[is_upper_half(mark->object)], mark->object);
  return entry && (*entry & TRACE_ID_MASK) == mark->trace && !distance_of(*entry) ? entry : NULL;
}

bool marks_find(uintptr_t address, struct mark *mark) {
  const uint64_t *found = entry_for(address);
  const uint64_t entry = found ? *found & ~HAS_UPPER_HALF : 0;
  if (!entry)
    return false;
  const bool is_upper = found != word_table_find(tables[0], address);
  const uintptr_t at = round_down(address, is_upper ? MARK_ALIGNMENT : GRANULE);
  *mark = (struct mark){at - distance_of(entry), entry & TRACE_ID_MASK, 0,
                        (uint32_t)(entry >> DETAIL_SHIFT)};
  const uint64_t *first = first_entry(mark);
  mark->flags = first ? flags_of(*first) : 0;
  return first;
}

void marks_change_flags(const struct mark *mark, unsigned set, unsigned clear) {
  uint64_t *entry = first_entry(mark);
  /* The storage may have gone to another thread. If that has marked it anew, the worst outcome is
   * an entry that matches none of the others, which hides that one mark. */
  if (entry)
    *entry = (*entry & ~((uint64_t)clear << FLAGS_SHIFT)) | (uint64_t)set << FLAGS_SHIFT;
}

void marks_set_detail(uintptr_t address, uint32_t detail) {
  uint64_t *entry = entry_for(address);
  *entry = *entry << MARK_DETAIL_BITS >> MARK_DETAIL_BITS | (uint64_t)detail << DETAIL_SHIFT;
}

bool marks_bytes_are_unchanged(const struct mark *mark, size_t size) {
  const uintptr_t end = mark->object + min_size(size, MAX_COMPARED_BYTES);
  for (uintptr_t at = mark->object; (at = marks_next(at, end));
       at = round_down(at, GRANULE) + GRANULE) {
    struct mark own;
    if (marks_find(at, &own) && own.object == mark->object &&
        own.detail != hash_bytes(at, mark->object + size))
      return false;
  }
  return true;
}

void marks_clear(uintptr_t begin, size_t size) {
  const uintptr_t end = begin + size;
  for (uintptr_t at = marks_next(begin, end); at && at < end;) {
    const uintptr_t next = round_down(at, GRANULE) + GRANULE;
    uint8_t *shadow = shadow_of(at);
    if (!(*shadow & VPTRSAN_SHADOW_MARKED)) {
      at = marks_next(next, end);
      continue;
    }
    /* Another thread may own the rest of a granule at either end. */
    if (likely(at % GRANULE == 0 && next <= end))
      *shadow &= (uint8_t)~VPTRSAN_SHADOW_MARKED;
    else
      __atomic_fetch_and(shadow, (uint8_t)~VPTRSAN_SHADOW_MARKED, __ATOMIC_RELAXED);
    at = next;
  }
}
