/* objects/event_cache.c: fills the cache from which instrumented code repeats an event. */
#include "objects/event_cache.h"

struct vptrsan_events __vptrsan_events CACHE_ALIGNED;

void event_cache_insert(uint64_t key, struct record_change change) {
  struct vptrsan_cached_event *entry =
      &__vptrsan_events.cache[key >> (64 - VPTRSAN_EVENT_CACHE_BITS)];
  /* A change without a vtable record would clear the object's record instead. */
  if (!(change.set << 2 >> (2 + VPTRSAN_RECORD_VTABLE_SHIFT)))
    return;
  __atomic_store_n(&entry->keep, change.keep, __ATOMIC_RELAXED);
  __atomic_store_n(&entry->set, change.set, __ATOMIC_RELAXED);
  __atomic_store_n(&entry->check, key ^ change.keep ^ change.set, __ATOMIC_RELAXED);
}

/* This pairs with the fence in __vptrsan_record_event. A change that was worked out before this
 * call can only be cached under the old seed. */
void event_cache_empty(void) {
  /* The step has nothing in common with the threads' salts, so that the two cannot cancel out. */
  __atomic_fetch_add(&__vptrsan_events.seed, 0xd1b54a32d192ed03U, __ATOMIC_RELEASE);
}
