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

/* Records the event's stack. If that is longer than the site's hash covers, the site is dropped. */
ALWAYS_INLINE trace_id event_capture(struct event_origin *origin, uintptr_t object,
                                     enum event event, uint32_t tag) {
  enum { FRAMES_WITHOUT_CALLERS = 2 };
  const bool has_callers = origin->callers;
  const trace_id id = depot_capture_on(object, origin->frame, &origin->callers, event, tag);
  if (origin->site && !has_callers && id && depot_get(id)->depth > FRAMES_WITHOUT_CALLERS)
    origin->site = 0;
  return id;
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
