/* objects/registry.c: keeps the state and history of every vptr. */
#include "objects/registry.h"
#include "base/options.h"
#include "objects/type_cache.h"

void (*registry_on_crowding)(uintptr_t object);

static enum event end_event(uint64_t record) {
  const struct trace *end = depot_get(record_end(record));
  return end ? (enum event)end->event : EVENT_OTHER;
}

const struct vtable_record *record_vtable_in_life(uint64_t record) {
  const struct trace *end = depot_get(record_end(record));
  const bool is_destroyed =
      record & (RECORD_ENDED | RECORD_DYING) && end && end->event == EVENT_DESTROY;
  return is_destroyed ? &vtables.records[end->tag] : record_vtable(record);
}

bool record_was_overwritten(uint64_t record) {
  const enum event end = end_event(record);
  return record & RECORD_ENDED && (end == EVENT_OVERWRITE || end == EVENT_PARTIAL_COPY);
}

bool record_proves_damage(uint64_t record, uintptr_t vptr) {
  if (!record_was_overwritten(record) || vtable_vptr(record_vtable(record)) == vptr)
    return false;
  const struct trace *end = depot_get(record_end(record));
  return options.strict_objects ||
         (end->event == EVENT_PARTIAL_COPY && vtable_vptr(&vtables.records[end->tag]) == vptr);
}

KEEPS_REGISTERS void registry_note_crowding(uintptr_t object) {
  if (registry_on_crowding)
    registry_on_crowding(object);
}

uint64_t registry_adopt(uintptr_t object, uintptr_t vptr) {
  uint64_t *record = registry_make(object);
  /* If a write has left the vptr as it was, this is still the same object, and it keeps its
   * history. */
  const bool is_same = vtable_vptr(record_vtable(*record)) == vptr &&
                       (record_is_live(*record) || end_event(*record) == EVENT_OVERWRITE);
  const bool had_previous = end_event(*record) == EVENT_DESTROY && *record & RECORD_ENDED;
  const bool keeps_vtable = is_same && vtable_is_current(record_vtable(*record), object, vptr);
  registry_set_live(
      record, object,
      record_make(keeps_vtable ? record_vtable_id(*record) : vtables_intern(object, vptr, NULL),
                  is_same ? record_construction(*record) : 0,
                  had_previous ? record_end(*record) : 0));
  return *record;
}

bool registry_adopt_fast(uintptr_t object, uintptr_t vptr, bool destroys) {
  const uint64_t record = registry_get(object);
  if (record & RECORD_ENDED ? record_proves_damage(record, vptr)
                            : destroys && record & RECORD_DYING)
    return false;
  if (record_is_current(record, object, vptr))
    registry_flag(object, record);
  else
    registry_adopt(object, vptr);
  return true;
}

KEEPS_ALL_REGISTERS bool registry_check_quickly(uintptr_t object, const struct vptrsan_site *site) {
  if (!shadow_is_mapped || *shadow_of(object) & ~VPTRSAN_SHADOW_VPTR || object % GRANULE)
    return false;
  const uintptr_t vptr = word_at(object);
  if (!type_cache_has(vptr, site))
    return false;
  if (*shadow_of(object))
    return true;
  const vtable_id vtable = vtables_find(vptr, NULL);
  uint64_t *const record = registry_find(object);
  if (!vtable || !record)
    return false;
  const enum event end = end_event(*record);
  if (*record && (record_is_live(*record) || (end != EVENT_DESTROY && end != EVENT_FREE)))
    return false;
  registry_set_live(record, object,
                    record_make(vtable, 0, end == EVENT_DESTROY ? record_end(*record) : 0));
  return true;
}

uintptr_t registry_next_live(uintptr_t begin, uintptr_t end) {
  FOR_EACH_CANDIDATE(granule, begin, end) {
    const uint64_t record = registry_get(granule);
    const uintptr_t object = granule + vtable_misalignment(record_vtable(record));
    if (record_is_live(record) && object >= begin)
      return object;
  }
  return 0;
}

/* Returns whether a copy to `begin` replaces the vptr at the start of `granule` with an equal one,
 * as when a snapshot is restored. The object then lives on. */
ALWAYS_INLINE bool keeps_vptr(uintptr_t granule, uintptr_t begin, size_t size, uintptr_t source) {
  return source && granule >= begin && granule + GRANULE <= begin + size &&
         word_at(granule) == word_at(source + (granule - begin)) &&
         vtables_peek(0, word_at(granule));
}

KEEPS_ALL_REGISTERS bool registry_copy_keeps_object(uintptr_t to, uintptr_t from, size_t size) {
  return size >= GRANULE && size <= 8 * GRANULE && to % GRANULE == 0 &&
         (*(const loose_u64 *)shadow_of(to) & UINT64_MAX >> (64 - round_up(size, GRANULE))) ==
             VPTRSAN_SHADOW_VPTR &&
         !options.halt_on_vptr_write && keeps_vptr(to, to, size, from);
}

/* If a copy of `size` bytes from `source` takes the vptr at `vptr_source` but only part of that
 * vptr's live object, returns the object's vtable record. Otherwise returns 0. */
static vtable_id partly_copied_vtable(uintptr_t vptr_source, uintptr_t source, size_t size) {
  const uint64_t record = registry_get(vptr_source);
  const struct vtable_record *vtable = record_vtable(record);
  if (!record_is_live(record) || !vtable_class(vtable) || !is_within(vptr_source, source, size) ||
      vptr_source + sizeof source > source + size || word_at(vptr_source) != vtable_vptr(vtable))
    return 0;
  const size_t taken = source + size - (vptr_source - (uintptr_t)vtable->offset);
  return taken < vtable_class(vtable)->data_size ? record_vtable_id(record) : 0;
}

void registry_copy_over_object(uintptr_t to, uintptr_t from, size_t size,
                               const struct frame_record *frame) {
  /* A copy of one vptr and nothing else is deliberate hooking. An absurd size is left for the range
   * check to report. */
  if (size <= sizeof to || size >= TB)
    return;
  FOR_EACH_CANDIDATE(granule, to, to + size) {
    if (keeps_vptr(granule, to, size, from))
      continue;
    uint64_t *record = registry_find(granule);
    if (!record || !record_is_live(*record))
      continue;
    const uintptr_t object = granule + vtable_misalignment(record_vtable(*record));
    const vtable_id copied = partly_copied_vtable(from + (object - to), from, size);
    const uintptr_t brought = vtable_vptr(&vtables.records[copied]);
    if (copied && brought != vtable_vptr(record_vtable(*record)) && brought != word_at(object)) {
      *record = record_ended_by(*record, depot_capture(frame, EVENT_PARTIAL_COPY, copied));
      registry_clear_flag(granule);
    }
  }
}

bool registry_was_overrun(uintptr_t object, uint64_t record, uintptr_t vptr) {
  return shadow_is_mapped && *shadow_of(object) == SHADOW_OVERRUN &&
         record_was_overwritten(record) && vtable_vptr(record_vtable(record)) != vptr;
}

void registry_overwrite(uintptr_t begin, size_t size, uintptr_t source,
                        const struct frame_record *frame) {
  enum { LONGEST_STORE = 64 };
  if (!shadow_is_mapped)
    return;
  trace_id trace = 0;
  const uint8_t *const end = shadow_of(begin + size - 1) + 1;
  for (const uint8_t *flags = shadow_of(begin);
       flags < end &&
       (flags = shadow_scan_near(flags, (size_t)(end - flags), VPTRSAN_SHADOW_FLAGS));
       flags++) {
    const uintptr_t granule = shadow_address(flags);
    if (*flags & VPTRSAN_SHADOW_VPTR && keeps_vptr(granule, begin, size, source))
      continue;
    uint64_t *record = registry_find(granule);
    if (!record || !record_is_live(*record)) {
      if (begin <= granule || (*flags & VPTRSAN_SHADOW_FLAGS) != SHADOW_OVERRUN)
        registry_clear_flag(granule);
      continue;
    }
    const uintptr_t object = granule + vtable_misalignment(record_vtable(*record));
    if (object >= begin + size) /* The write ends before a misaligned vptr. */
      continue;
    /* A write that starts before the vptr has overflowed from something else. The event's tag
     * records how far before it started. */
    if (!trace)
      trace = depot_capture(frame, EVENT_OVERWRITE,
                            begin < object ? (uint32_t)min_size(object - begin, UINT16_MAX) : 0);
    *record = record_ended_by(*record, trace);
    registry_clear_flag(granule);
    /* A long write that has no source and has yet to happen is a memset. It cannot leave a pointer
     * to a callable table, so it needs no SHADOW_OVERRUN. */
    const bool is_fill =
        !source && size > LONGEST_STORE && word_at(object) == vtable_vptr(record_vtable(*record));
    if ((begin != object || size < sizeof object) && !is_fill && !(*flags & ~VPTRSAN_SHADOW_MARKED))
      *shadow_of(granule) = SHADOW_OVERRUN;
  }
}

void registry_forget(uintptr_t begin, size_t size) {
  word_table_clear(__vptrsan_events.dense, begin / RECORD_GRANULES, size / RECORD_GRANULES);
  word_table_clear(__vptrsan_events.sparse, begin, size);
}

void registry_forget_dense(uintptr_t begin, uintptr_t end) {
  const size_t span = RECORD_GRANULES * GRANULE;
  const uintptr_t first = round_up(begin, span) / span, last = end / span;
  uint64_t *words = word_table_find(__vptrsan_events.dense, first * GRANULE);
  if (!words || last <= first)
    return;
  /* Clear only the pages that hold a record, because a write to an untouched page takes memory. */
  const uint8_t *at = (const uint8_t *)words, *const stop =
                                                  (const uint8_t *)(words + (last - first));
  while ((at = shadow_scan(at, (size_t)(stop - at), UINT8_MAX))) {
    const size_t size = min_size((size_t)(stop - at), PAGE_BYTES - (uintptr_t)at % PAGE_BYTES);
    bytes_fill((void *)at, 0, size);
    at += size;
  }
}

void registry_prefer_huge_pages(uintptr_t begin, size_t size) {
  const uintptr_t first = round_up(begin / RECORD_GRANULES, HUGE_PAGE_BYTES);
  pages_prefer_huge((uintptr_t)word_table_make(__vptrsan_events.dense, first),
                    min_size(size / RECORD_GRANULES, REGION_BYTES - first % REGION_BYTES));
}
