/* members/marks.c: the side table behind VPTRSAN_SHADOW_MARKED. */
#include "members/marks.h"

/* A granule's entry has 32 bits. From the lowest, they are:
 *
 *   first granule:  IS_FIRST | 0 | HAS_UPPER_HALF | flags (6) | trace (22)
 *   later granules: 0 | IS_LATER | HAS_UPPER_HALF | LATER_IS_LIVE | start (14) | detail (14)
 *
 * `start` is the low bits of the object's address in units of MARK_ALIGNMENT, so all the later
 * entries of an object are equal. A destroyed object's detail is a hash of its first bytes.
 *
 * An object that starts in the middle of a granule has its first entry in a second table. The
 * granule's own entry then has HAS_UPPER_HALF, and may belong to another object. */
enum { IS_FIRST = 1, IS_LATER = 2, HAS_UPPER_HALF = 4, LATER_IS_LIVE = 8 };
enum { FLAGS_SHIFT = 3, FLAGS_MASK = 0x3f, TRACE_SHIFT = 9 };
enum { START_SHIFT = 4, START_MASK = (1 << 14) - 1, DETAIL_SHIFT = 32 - MARK_DETAIL_BITS };
/* The hash has a part for the first granule, where a pool may write its link, and one for the rest.
 */
enum { HASHED_BYTES = 64, FIRST_HASH_BITS = 4, FIRST_HASH_MASK = (1 << FIRST_HASH_BITS) - 1 };

static word_table tables[2];

ALWAYS_INLINE bool is_upper_half(uintptr_t address) { return address & MARK_ALIGNMENT; }

/* Two granules share a word of a table. */
ALWAYS_INLINE uint32_t *make_entry(word_table table, uintptr_t address) {
  return word_table_make_part(table, address / 2, sizeof(uint32_t));
}

ALWAYS_INLINE uint32_t *find_entry(word_table table, uintptr_t address) {
  return word_table_find_part(table, address / 2, sizeof(uint32_t));
}

/* Applies `byte = (byte & keep) | add` to at most 16 shadow bytes, and touches no others. It
 * changes none, and returns false, if any has a bit of `stops`. */
ALWAYS_INLINE bool change_shadow_unless(uint8_t *shadow, size_t count, uint8_t stops, uint8_t keep,
                                        uint8_t add) {
#define CHANGE_BOTH_ENDS(type)                                                                     \
  do {                                                                                             \
    const type first = *(type *)shadow, last = *(type *)(shadow + count - sizeof(type));           \
    if ((first | last) & repeated(stops))                                                          \
      return false;                                                                                \
    *(type *)shadow = (type)((first & repeated(keep)) | repeated(add));                            \
    *(type *)(shadow + count - sizeof(type)) = (type)((last & repeated(keep)) | repeated(add));    \
  } while (0)
  if (count >= sizeof(uint64_t))
    CHANGE_BOTH_ENDS(loose_u64);
  else if (count >= sizeof(uint32_t))
    CHANGE_BOTH_ENDS(loose_u32);
  else if (count >= sizeof(uint16_t))
    CHANGE_BOTH_ENDS(loose_u16);
  else if (count)
    CHANGE_BOTH_ENDS(uint8_t);
  return true;
#undef CHANGE_BOTH_ENDS
}

/* Does the same for any number of bytes, whatever they hold. */
ALWAYS_INLINE void change_shadow(uint8_t *shadow, size_t count, uint8_t keep, uint8_t add) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (; count > 2 * sizeof(uint64_t); count -= sizeof(uint64_t), shadow += sizeof(uint64_t))
    change_shadow_unless(shadow, sizeof(uint64_t), 0, keep, add);
  change_shadow_unless(shadow, count, 0, keep, add);
}

/* The next two are for a granule whose other part another thread may own. Poison never has the
 * flag. */
static bool flag_shared_granule(uintptr_t address) {
  uint8_t code = __atomic_load_n(shadow_of(address), __ATOMIC_RELAXED);
  while (!(code & (VPTRSAN_SHADOW_POISON | VPTRSAN_SHADOW_MARKED)) &&
         !__atomic_compare_exchange_n(shadow_of(address), &code, code | VPTRSAN_SHADOW_MARKED, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return code & VPTRSAN_SHADOW_MARKED;
}

static void unflag_shared_granule(uintptr_t address) {
  if (*shadow_of(address) & VPTRSAN_SHADOW_MARKED)
    __atomic_fetch_and(shadow_of(address), (uint8_t)~VPTRSAN_SHADOW_MARKED, __ATOMIC_RELAXED);
}

/* Marks the half of a granule that starts at `at`. */
static void set_half(uintptr_t at, uint32_t entry) {
  uint32_t *lower = make_entry(tables[0], at);
  const uint32_t other = flag_shared_granule(at) ? *lower : 0;
  if (is_upper_half(at))
    *make_entry(tables[1], at) = entry;
  *lower = is_upper_half(at) ? other | HAS_UPPER_HALF : entry | (other & HAS_UPPER_HALF);
}

ALWAYS_INLINE uint32_t first_entry_of(trace_id trace, unsigned flags) {
  return IS_FIRST | flags << FLAGS_SHIFT | trace << TRACE_SHIFT;
}

ALWAYS_INLINE uint32_t later_entry_of(uintptr_t object, uint32_t detail) {
  return IS_LATER | (object / MARK_ALIGNMENT & START_MASK) << START_SHIFT | detail << DETAIL_SHIFT;
}

/* Hashes the whole granules among the object's first bytes. */
ALWAYS_INLINE uint32_t hash_of(uintptr_t object, size_t size) {
  const uintptr_t second = round_down(object, GRANULE) + GRANULE;
  uint64_t rest = 0;
  const size_t after_first = max_size(min_size(size, HASHED_BYTES), second - object);
#pragma clang loop unroll(full)
  for (size_t i = 0; i < HASHED_BYTES / GRANULE - 1; i++)
    if (i < (after_first - (second - object)) / GRANULE)
      rest = 3 * rest + word_at(second + i * GRANULE);
  const uint64_t first = is_upper_half(object) ? 0 : word_at(object);
  return (uint32_t)(rest * HASH_MULTIPLIER >> (64 - MARK_DETAIL_BITS) &
                    ~(uint64_t)FIRST_HASH_MASK) |
         (uint32_t)(first * HASH_MULTIPLIER >> (64 - FIRST_HASH_BITS));
}

/* `count` is at least 2. */
ALWAYS_INLINE void fill_pairs(uint32_t *entries, size_t count, uint32_t entry) {
  const uint64_t pair = entry | (uint64_t)entry << 32;
#pragma clang loop vectorize(disable)
  for (size_t i = 0; i + 2 < count; i += 2)
    *(loose_u64 *)(entries + i) = pair;
  *(loose_u64 *)(entries + count - 2) = pair;
}

/* Gives `entry` to `count` granules from `begin`. */
ALWAYS_INLINE void fill_entries(uintptr_t begin, size_t count, uint32_t entry) {
  uint32_t *entries = make_entry(tables[0], begin);
  const uintptr_t last = begin + (count - 1) * GRANULE;
  if (unlikely(count < 2 || (begin ^ last) / 2 >= REGION_BYTES)) {
    for (size_t i = 0; i < count; i++)
      *make_entry(tables[0], begin + i * GRANULE) = entry;
    return;
  }
  fill_pairs(entries, count, entry);
}

static NOINLINE void set_destroyed_slow(uintptr_t object, size_t size, trace_id trace,
                                        unsigned flags) {
  size = min_size(size, MARK_MAX_BYTES);
  if (unlikely(object % MARK_ALIGNMENT || !shadow_is_clean(object, size, SHADOW_FORBIDS)))
    return;
  const uint32_t first = first_entry_of(trace, flags);
  const uint32_t later = later_entry_of(object, size > GRANULE ? hash_of(object, size) : 0);
  const uintptr_t begin = round_up(object, GRANULE), end = object + size;
  /* A last granule that is more than half full has no room for another marked object. */
  const uintptr_t whole_end = round_down(end + GRANULE - MARK_ALIGNMENT - 1, GRANULE);
  if (likely(whole_end > begin)) {
    fill_entries(begin, (whole_end - begin) / GRANULE, later);
    change_shadow(shadow_of(begin), (whole_end - begin) / GRANULE, UINT8_MAX,
                  VPTRSAN_SHADOW_MARKED);
  }
  if (unlikely(end > whole_end && whole_end > object))
    set_half(whole_end, later);
  if (unlikely(is_upper_half(object) || whole_end <= object))
    set_half(object, first);
  else
    *make_entry(tables[0], object) = first;
}

/* Marks an object of whole granules, unless some are not addressable. `later` counts those after
 * the first. That one is handled apart: a destructor has just cleared its flag, and a wider load
 * would have to wait for that store. */
ALWAYS_INLINE bool set_whole_granules(uintptr_t object, size_t later, uint32_t *entries,
                                      uint32_t first) {
  __builtin_assume(object % GRANULE == 0);
  uint8_t *const shadow = shadow_of(object);
  if (unlikely(*shadow & SHADOW_FORBIDS) ||
      unlikely(!change_shadow_unless(shadow + 1, later, SHADOW_FORBIDS, UINT8_MAX,
                                     VPTRSAN_SHADOW_MARKED)))
    return false;
  *shadow |= VPTRSAN_SHADOW_MARKED;
  if (later)
    fill_pairs(entries, later + 1, later_entry_of(object, hash_of(object, (later + 1) * GRANULE)));
  *entries = first;
  return true;
}

/* Each small size has code of its own, which needs no loop and no further branch. */
ALWAYS_INLINE bool try_set_destroyed(uintptr_t object, size_t size, uint32_t first) {
  enum { MOST_LATER = 16 };
  const size_t later = size / GRANULE - 1;
  uint32_t *const entries = find_entry(tables[0], object);
  if (unlikely((object | size) % GRANULE) || unlikely(!entries) ||
      unlikely((object ^ (object + size)) / 2 >= REGION_BYTES))
    return false;
#define SIZE_CASE(count)                                                                           \
  case count:                                                                                      \
    return set_whole_granules(object, count, entries, first)
  switch (later) {
    SIZE_CASE(0);
    SIZE_CASE(1);
    SIZE_CASE(2);
    SIZE_CASE(3);
    SIZE_CASE(4);
    SIZE_CASE(5);
    SIZE_CASE(6);
    SIZE_CASE(7);
  default:
    return later <= MOST_LATER && set_whole_granules(object, later, entries, first);
  }
#undef SIZE_CASE
}

void marks_set_destroyed(uintptr_t object, size_t size, trace_id trace, unsigned flags) {
  if (unlikely(!try_set_destroyed(object, size, first_entry_of(trace, flags))))
    TAIL_CALL set_destroyed_slow(object, size, trace, flags);
}

void marks_set_live(uintptr_t object, size_t size, trace_id trace, uint32_t detail) {
  if (object % GRANULE)
    return;
  /* The range may reach past the object, into memory that another thread is using. */
  const size_t granules = round_up(min_size(size, MARK_MAX_BYTES), GRANULE) / GRANULE;
  fill_entries(object, granules, later_entry_of(object, detail) | LATER_IS_LIVE);
  *make_entry(tables[0], object) = first_entry_of(trace, MARK_IS_LIVE);
  for (size_t i = 0; i < granules; i++)
    flag_shared_granule(object + i * GRANULE);
}

uintptr_t marks_next(uintptr_t begin, uintptr_t end) {
  if (begin >= end)
    return 0;
  const uint8_t *first = shadow_of(begin);
  if (*first & VPTRSAN_SHADOW_MARKED)
    return begin;
  const uint8_t *found =
      shadow_scan(first, (size_t)(shadow_of(end - 1) - first) + 1, VPTRSAN_SHADOW_MARKED);
  return found ? shadow_address(found) : 0;
}

/* Returns the entry of the object that starts at `object`, or null if there is none. */
ALWAYS_INLINE uint32_t *first_entry(uintptr_t object) {
  uint32_t *lower = find_entry(tables[0], object);
  uint32_t *entry = !is_upper_half(object)             ? lower
                    : lower && *lower & HAS_UPPER_HALF ? find_entry(tables[1], object)
                                                       : NULL;
  return entry && *entry & IS_FIRST ? entry : NULL;
}

/* Returns the entry of the object's second granule, or null if another mark has replaced that. */
static uint32_t *second_entry(uintptr_t object) {
  uint32_t *entry = find_entry(tables[0], object + GRANULE);
  const uint32_t compared = IS_LATER | START_MASK << START_SHIFT;
  return entry && (*entry & compared) == later_entry_of(object, 0) ? entry : NULL;
}

bool marks_find(uintptr_t address, struct mark *mark) {
  const uint32_t *lower = find_entry(tables[0], address);
  if (!lower)
    return false;
  uintptr_t object = round_down(address, GRANULE);
  if (*lower & HAS_UPPER_HALF && is_upper_half(address))
    object += MARK_ALIGNMENT;
  else if (*lower & IS_LATER)
    object -= ((object / MARK_ALIGNMENT - (*lower >> START_SHIFT)) & START_MASK) * MARK_ALIGNMENT;
  const uint32_t *first = first_entry(object);
  const uint32_t entry = first ? *first : 0;
  *mark = (struct mark){object, entry >> TRACE_SHIFT, entry >> FLAGS_SHIFT & FLAGS_MASK};
  /* The later granules of a live object's mark may have outlasted its first. */
  return entry & IS_FIRST &&
         (object + GRANULE > address || !(*lower & LATER_IS_LIVE) == !(mark->flags & MARK_IS_LIVE));
}

ALWAYS_INLINE void change_flags(uint32_t *entry, unsigned set, unsigned clear) {
  uint32_t old = __atomic_load_n(entry, __ATOMIC_RELAXED);
  const uint32_t changed = (old & ~(clear << FLAGS_SHIFT)) | set << FLAGS_SHIFT;
  /* The storage may have gone to another thread, which may be marking it anew. */
  if (threads_never_started())
    *entry = changed;
  else if (changed != old)
    __atomic_compare_exchange_n(entry, &old, changed, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void marks_change_flags(const struct mark *mark, unsigned set, unsigned clear) {
  uint32_t *entry = first_entry(mark->object);
  if (entry)
    change_flags(entry, set, clear);
}

static NOINLINE void amend_from_inside(uintptr_t address, unsigned how) {
  struct mark mark;
  if (marks_find(address, &mark) && !(mark.flags & MARK_IS_LIVE))
    marks_change_flags(&mark, how, VPTRSAN_DESTRUCTION_IS_OPEN);
}

void marks_amend(uintptr_t address, unsigned how) {
  uint32_t *first = first_entry(address);
  if (unlikely(!first))
    TAIL_CALL amend_from_inside(address, how);
  if (!(*first & MARK_IS_LIVE << FLAGS_SHIFT))
    change_flags(first, how, VPTRSAN_DESTRUCTION_IS_OPEN);
}

uint32_t marks_detail(const struct mark *mark) {
  const uint32_t *entry = second_entry(mark->object);
  return entry ? *entry >> DETAIL_SHIFT : 0;
}

void marks_set_detail(const struct mark *mark, uint32_t detail) {
  uint32_t *entry = second_entry(mark->object);
  if (entry)
    *entry = *entry << MARK_DETAIL_BITS >> MARK_DETAIL_BITS | detail << DETAIL_SHIFT;
}

bool marks_bytes_are_unchanged(const struct mark *mark, size_t size) {
  const uint32_t *entry = size > GRANULE ? second_entry(mark->object) : NULL;
  if (!entry || !shadow_is_clean(mark->object, min_size(size, HASHED_BYTES), SHADOW_FORBIDS))
    return true;
  /* A granule that has lost its flag was changed by a checked store, so its hash says nothing. */
  uint32_t compared =
      *shadow_of(mark->object) & VPTRSAN_SHADOW_MARKED ? UINT32_MAX : ~(uint32_t)FIRST_HASH_MASK;
  for (size_t offset = GRANULE; offset < min_size(size, HASHED_BYTES); offset += GRANULE)
    if (!(*shadow_of(mark->object + offset) & VPTRSAN_SHADOW_MARKED))
      compared &= FIRST_HASH_MASK;
  return !((*entry >> DETAIL_SHIFT ^ hash_of(mark->object, size)) & compared);
}

void marks_clear(uintptr_t begin, size_t size) {
  enum { SHORT_BYTES = 512 };
  const uintptr_t end = begin + size;
  if (unlikely(begin % GRANULE) && size)
    unflag_shared_granule(begin);
  if (unlikely(end % GRANULE) && size)
    unflag_shared_granule(end);
  const uintptr_t last = round_down(end, GRANULE);
  /* A long range is mostly fresh memory, whose shadow a write would give pages to. */
  for (uintptr_t at = round_up(begin, GRANULE);
       at < last && (size <= SHORT_BYTES || (at = marks_next(at, last))); at += SHORT_BYTES)
    change_shadow(shadow_of(at), min_size(last - at, SHORT_BYTES) / GRANULE,
                  (uint8_t)~VPTRSAN_SHADOW_MARKED, 0);
}

static KEEPS_REGISTERS void clear_slowly_if_any(uintptr_t begin, size_t size) {
  if (marks_next(begin, begin + size))
    marks_clear(begin, size);
}

KEEPS_REGISTERS void marks_clear_if_any(uintptr_t begin, size_t size) {
  /* The second granule is the likeliest to be marked, because a pool's link is in the first. */
  if (likely((begin | size) % GRANULE == 0 && is_within(size, 2 * GRANULE, KB) &&
             *shadow_of(begin + GRANULE) & VPTRSAN_SHADOW_MARKED))
    change_shadow(shadow_of(begin), size / GRANULE, (uint8_t)~VPTRSAN_SHADOW_MARKED, 0);
  else if (size > 7 * GRANULE || shadow_bits_of_eight(shadow_of(begin), VPTRSAN_SHADOW_MARKED))
    clear_slowly_if_any(begin, size);
}

KEEPS_ALL_REGISTERS bool marks_overwrite_granule(uintptr_t address) {
  const uint32_t *found = find_entry(tables[0], address);
  if (address % GRANULE || *shadow_of(address) != VPTRSAN_SHADOW_MARKED || !found)
    return false;
  const uint32_t entry = *found;
  if (entry & (entry & IS_FIRST ? MARK_IS_LIVE << FLAGS_SHIFT : LATER_IS_LIVE))
    return false;
  *shadow_of(address) = 0;
  return true;
}
