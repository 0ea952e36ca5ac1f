/* vptrsan/abi_events.h: how optimised code records a construction or a destruction without a call.
 * It is a part of abi.h, and has the same version.
 *
 * An event changes the object's record. The change depends only on the event's site, on the thread,
 * on the callers, and on the state that the record is in. The runtime works it out once and leaves
 * it in the event cache, from which the inline code repeats it. */
#pragma once
#include "vptrsan/abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* From the top bit down, an object record holds:
 *   ended (1) | dying (1) | vtable record (16) | granule (2) | construction (22) | end (22) */
enum {
  VPTRSAN_RECORD_TRACE_BITS = 22,
  VPTRSAN_RECORD_GRANULE_SHIFT = 44,
  VPTRSAN_RECORD_GRANULES = 4, /* This many granules share an entry of the dense table. */
  VPTRSAN_RECORD_VTABLE_SHIFT = 46,
};
#define VPTRSAN_RECORD_ENDED ((uint64_t)1 << 63)
#define VPTRSAN_RECORD_DYING ((uint64_t)1 << 62)
/* In a live record, this `end` says that the previous object's destructor was still running when
 * this object was constructed. */
#define VPTRSAN_RECORD_OVERLAPPED (((uint64_t)1 << VPTRSAN_RECORD_TRACE_BITS) - 1)
/* Pools and slabs hand out neighbouring slots in turn, so an event prefetches the record this far
 * ahead. */
enum { VPTRSAN_RECORDS_AHEAD = 24 };

enum vptrsan_event {
  VPTRSAN_EVENT_CONSTRUCT,
  VPTRSAN_EVENT_CONSTRUCT_MORE,
  VPTRSAN_EVENT_DESTROY_BEGIN,
  VPTRSAN_EVENT_DESTROY_END,
};

/* Returns the bits of a record on which the event's change depends. The end of a destructor also
 * depends on the object's vptr. */
static inline uint64_t vptrsan_event_state_bits(enum vptrsan_event event) {
  return event < VPTRSAN_EVENT_DESTROY_BEGIN ? VPTRSAN_RECORD_ENDED | VPTRSAN_RECORD_DYING
                                             : UINT64_MAX << VPTRSAN_RECORD_VTABLE_SHIFT;
}

/* The key of a change is `(site ^ state) * VPTRSAN_EVENT_MULTIPLIER`, and its top bits choose the
 * entry. `site` is a hash of the code's address, the callers, the thread's salt and `seed`. */
#define VPTRSAN_EVENT_MULTIPLIER 0x9e3779b97f4a7c15U
enum { VPTRSAN_EVENT_CACHE_BITS = 14, VPTRSAN_REGION_BITS = 32, VPTRSAN_REGIONS = 1 << 16 };

/* The record becomes `(record & keep) | set`, with the object's granule. */
struct vptrsan_cached_event {
  /* The exclusive or of the key and the next two words. An entry that another thread has half
   * replaced therefore matches no key. */
  uint64_t check;
  uint64_t keep, set, unused;
};

struct vptrsan_events {
  struct vptrsan_cached_event cache[1 << VPTRSAN_EVENT_CACHE_BITS];
  /* Each table has a pointer for each region of its index, which is null until a record is written
   * there. The index of `sparse` is the object's address, and that of `dense` is a quarter of it.
   */
  uint64_t *dense[VPTRSAN_REGIONS], *sparse[VPTRSAN_REGIONS];
  uint64_t seed; /* The runtime changes this to empty the cache. */
};
extern struct vptrsan_events __vptrsan_events;

/* A hash of the thread's number. It is 0 until the runtime has met the thread. */
extern __thread uint64_t __vptrsan_thread_salt __attribute__((tls_model("initial-exec")));
/* The vtable that a destroyed object's vptr points to. Each of its slots makes a report. */
extern const void *const __vptrsan_tombstone[];

/* Both functions follow LLVM's preserve_most convention. The first returns `callers` for the
 * function that calls it. */
uint64_t __vptrsan_hash_callers(void);
/* Does the work of the function in abi.h that `event` names, with `operand` as its second argument.
 * It then caches the change, unless `site` is 0. If `callers` is 0, then `site` covers only the
 * return address of the calling function. */
void __vptrsan_record_event(void *object, uintptr_t operand,
                            const struct vptrsan_class *constructor_class, uint64_t callers,
                            uint64_t site, enum vptrsan_event event);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
