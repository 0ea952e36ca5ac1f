/* objects/registry.c: keeps the state and history of every vptr. */
#include "objects/registry.h"
#include "base/options.h"
#include "objects/layout.h"
#include "os/address_map.h"
#include "os/modules.h"
#include "os/protection.h"

struct registry registry;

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

KEEPS_REGISTERS uint64_t *registry_make_crowded(uintptr_t object, uint64_t *dense) {
  uint64_t *sparse = word_table_make(registry.sparse, object);
  const uint64_t other = *dense;
  if (!(other & RECORD_ENDED))
    return sparse;
  if (registry.on_crowding)
    registry.on_crowding(object);
  if (!fake_stack_holds(object) && !threads_known_stack_holds(object))
    return sparse;
  uint64_t *neighbours = sparse - object / GRANULE % RECORD_GRANULES;
  neighbours[(other >> RECORD_GRANULE_SHIFT) % RECORD_GRANULES] = other;
  *dense = *sparse;
  return dense;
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

/* Returns the first granule from `granule` on that may hold a live vptr. A result of `end` or more
 * means that the range has none. */
ALWAYS_INLINE uintptr_t next_candidate(uintptr_t granule, uintptr_t end) {
  if (unlikely(!shadow_is_mapped))
    return granule;
  for (; granule < end; granule += 8 * GRANULE) {
    const uint64_t flags = *(const loose_u64 *)shadow_of(granule) & repeated(VPTRSAN_SHADOW_VPTR);
    if (flags)
      return granule + (size_t)__builtin_ctzl(flags) / 8 * GRANULE;
  }
  return end;
}

/* Does the same for the start of a range. Most ranges start with a vptr, and a separate branch lets
 * the processor predict that. */
ALWAYS_INLINE uintptr_t first_candidate(uintptr_t granule, uintptr_t end) {
  if (likely(shadow_is_mapped && granule < end && *shadow_of(granule) & VPTRSAN_SHADOW_VPTR))
    return granule;
  return next_candidate(granule, end);
}

#define FOR_EACH_CANDIDATE(granule, begin, end)                                                    \
  for (uintptr_t granule = first_candidate(round_down(begin, GRANULE), end); (granule) < (end);    \
       (granule) = next_candidate((granule) + GRANULE, end))

ALWAYS_INLINE void clear_flag(uintptr_t granule) {
  if (shadow_is_mapped)
    *shadow_of(granule) &= (uint8_t)~VPTRSAN_SHADOW_FLAGS;
}

ALWAYS_INLINE uint64_t ended_by(uint64_t record, trace_id trace) {
  return (record & ~(RECORD_DYING | TRACE_ID_MASK)) | RECORD_ENDED | trace;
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

/* Replaces `vptr` with the tombstone. With `may_be_shared`, the destructor may have given its
 * storage to another thread, and this write must not undo that thread's first writes. */
ALWAYS_INLINE void write_tombstone(uintptr_t object, uintptr_t vptr, const uint64_t *record,
                                   bool may_be_shared) {
  if (likely(!may_be_shared) || object % sizeof object) {
    *(loose_u64 *)object = TOMBSTONE;
    return;
  }
  uintptr_t *const word = (uintptr_t *)object, tombstone = TOMBSTONE;
  /* The other thread may have constructed an object of the same class, with the same vptr, since
   * the record was ended. In that case, put the vptr back. */
  if (__atomic_compare_exchange_n(word, &vptr, tombstone, false, __ATOMIC_SEQ_CST,
                                  __ATOMIC_RELAXED) &&
      record_is_live(__atomic_load_n(record, __ATOMIC_RELAXED)))
    __atomic_compare_exchange_n(word, &tombstone, vptr, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

/* Returns whether `object` lies in an array of bytes inside the object at `holder`. The holder's
 * destructor does not end such an object. */
static KEEPS_REGISTERS bool lies_in_storage(uintptr_t object, uintptr_t holder) {
  const struct vtable_record *vtable = record_vtable_in_life(registry_get(holder));
  const struct vptrsan_class *c = vtable_class(vtable);
  const struct vptrsan_member *field =
      c && c->flags & VPTRSAN_CLASS_HOLDS_STORAGE
          ? layout_field_at(c, object - holder + (size_t)vtable->offset)
          : NULL;
  return field && field->flags & VPTRSAN_MEMBER_IS_STORAGE;
}

ALWAYS_INLINE void end_objects(uintptr_t begin, size_t size, trace_id trace,
                               const struct frame_record *frame, uint64_t *callers,
                               bool may_be_shared) {
  FOR_EACH_CANDIDATE(granule, begin, begin + size) {
    uint64_t *record = registry_find(granule);
    if (!record || !record_is_live(*record))
      continue;
    const struct vtable_record *vtable = record_vtable(*record);
    const uintptr_t object = granule + vtable_misalignment(vtable);
    if (object < begin || object + sizeof object > begin + size)
      continue;
    if (frame && object != begin && !(*record & RECORD_DYING) && lies_in_storage(object, begin))
      continue;
    /* The vptr may have changed because uninstrumented code constructed another object here, or ran
     * a base's destructor. Any other change means that the place now holds data, which the
     * tombstone must not overwrite. */
    const uintptr_t vptr = word_at(object);
    const bool is_intact = likely(vptr == vtable_vptr(vtable)) ||
                           ((*record & RECORD_DYING || object == begin) &&
                            vtables_is_valid_vptr(vptr) && vtables_intern(object, vptr, NULL));
    if (*record & RECORD_DYING) {
      *record ^= RECORD_DYING | RECORD_ENDED;
    } else {
      if (frame && !trace)
        trace = depot_capture_sharing(frame, callers, EVENT_DESTROY, record_vtable_id(*record));
      *record = ended_by(*record, trace);
    }
    clear_flag(granule);
    if (likely(is_intact))
      write_tombstone(object, vptr, record, may_be_shared);
  }
}

void registry_end(uintptr_t begin, size_t size, trace_id trace) {
  /* Most large blocks hold no object, and shadow_scan finds that out faster than end_objects. */
  if (size > KB && shadow_is_mapped &&
      !shadow_scan(shadow_of(begin), size / GRANULE + 1, VPTRSAN_SHADOW_VPTR))
    return;
  end_objects(begin, size, trace, NULL, NULL, false);
}

/* Checks an address outside the heap and the stacks. The program may have unmapped such memory with
 * a system call that nothing intercepts. */
static KEEPS_REGISTERS bool is_still_mapped(uintptr_t object) {
  struct module module;
  return modules_find(object, &module) || protection_allows_write(object);
}

bool registry_is_still_mapped(uintptr_t object) {
  return is_within(object, HEAP_BEGIN, HEAP_BYTES) || threads_known_stack_holds(object) ||
         fake_stack_holds(object) || is_still_mapped(object);
}

uint64_t registry_destroy(uintptr_t begin, size_t size, const struct frame_record *frame,
                          uint64_t callers) {
  if (threads_known_stack_holds(begin)) {
    end_objects(begin, size, 0, frame, &callers, false);
    return callers;
  }
  uint64_t *const record = registry_find(begin);
  const uint64_t first = record ? *record : 0;
  const bool has_run_code = first & RECORD_DYING;
  if (record_is_live(first) && !has_run_code && record_end(first) == DEPOT_OVERLAPPED)
    return callers;
  if (has_run_code && !registry_is_still_mapped(begin)) {
    FOR_EACH_CANDIDATE(granule, begin, begin + size) {
      *registry_make(granule) = 0;
      clear_flag(granule);
    }
    return callers;
  }
  end_objects(begin, size, 0, frame, &callers, has_run_code && !threads_never_started());
  return callers;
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
    uint64_t *record = registry_find(granule);
    if (!record || !record_is_live(*record))
      continue;
    const uintptr_t object = granule + vtable_misalignment(record_vtable(*record));
    const vtable_id copied = partly_copied_vtable(from + (object - to), from, size);
    const uintptr_t brought = vtable_vptr(&vtables.records[copied]);
    if (copied && brought != vtable_vptr(record_vtable(*record)) && brought != word_at(object)) {
      *record = ended_by(*record, depot_capture(frame, EVENT_PARTIAL_COPY, copied));
      clear_flag(granule);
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
       flags < end && (flags = shadow_scan(flags, (size_t)(end - flags), VPTRSAN_SHADOW_FLAGS));
       flags++) {
    const uintptr_t granule = shadow_address(flags);
    uint64_t *record = registry_find(granule);
    if (!record || !record_is_live(*record)) {
      if (begin <= granule || (*flags & VPTRSAN_SHADOW_FLAGS) != SHADOW_OVERRUN)
        clear_flag(granule);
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
    *record = ended_by(*record, trace);
    clear_flag(granule);
    /* A long write that has no source and has yet to happen is a memset. It cannot leave a pointer
     * to a callable table, so it needs no SHADOW_OVERRUN. */
    const bool is_fill =
        !source && size > LONGEST_STORE && word_at(object) == vtable_vptr(record_vtable(*record));
    if ((begin != object || size < sizeof object) && !is_fill && !(*flags & ~VPTRSAN_SHADOW_MARKED))
      *shadow_of(granule) = SHADOW_OVERRUN;
  }
}

void registry_forget(uintptr_t begin, size_t size) {
  word_table_clear(registry.dense, begin / RECORD_GRANULES, size / RECORD_GRANULES);
  word_table_clear(registry.sparse, begin, size);
}

void registry_forget_dense(uintptr_t begin, uintptr_t end) {
  const size_t span = RECORD_GRANULES * GRANULE;
  const uintptr_t first = round_up(begin, span) / span, last = end / span;
  uint64_t *words = word_table_find(registry.dense, first * GRANULE);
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
  pages_prefer_huge((uintptr_t)word_table_make(registry.dense, first),
                    min_size(size / RECORD_GRANULES, REGION_BYTES - first % REGION_BYTES));
}
