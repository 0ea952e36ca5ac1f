/* objects/event_cache.h: fills the cache from which instrumented code repeats a construction or a
 * destruction. abi_events.h describes it. Any thread may call in, and no lock is taken. */
#pragma once
#include "trace/depot.h"
#include "vptrsan/abi_events.h"

/* The record becomes `(record & keep) | set`. */
struct record_change {
  uint64_t keep, set;
};

/* Says where an event comes from. */
struct event_origin {
  const struct frame_record *frame;
  uint64_t callers; /* See depot_capture_on. */
  uint64_t site;    /* It is 0 if the event's change must not be cached. */
};

/* Records the event's stack. A site without `callers` is that of an event on a local, on whatever
 * stack. Its hash covers two frames, so a longer stack cannot be cached. */
ALWAYS_INLINE trace_id event_capture(struct event_origin *origin, uintptr_t object,
                                     enum event event, uint32_t tag) {
  if (origin->site && !origin->callers) {
    if (depot.shortens_locals)
      return depot_capture_slow(origin->frame, (struct depot_reach){2, (uintptr_t)origin->frame},
                                event, tag);
    origin->site = 0;
  }
  return depot_capture_on(object, origin->frame, &origin->callers, event, tag);
}

void event_cache_insert(uint64_t key, struct record_change change);

/* `record` is as the event found it. `vptr` is 0, except at the end of a destructor. */
ALWAYS_INLINE void event_cache_add(const struct event_origin *origin, enum vptrsan_event event,
                                   uint64_t record, uintptr_t vptr, struct record_change change) {
  const uint64_t state = (record & vptrsan_event_state_bits(event)) ^ vptr;
  if (origin->site)
    event_cache_insert((origin->site ^ state) * VPTRSAN_EVENT_MULTIPLIER, change);
}

/* Call this after any change to what an event would record. */
void event_cache_empty(void);
