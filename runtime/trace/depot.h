/* trace/depot.h: stores each distinct event, with its thread and stack, once and for good.
 * It takes no lock, so signal handlers and forked children may use it. */
#pragma once
#include "base/bits.h"
#include "os/threads.h"

/* Names a stored event. 0 is none: the depot is full. */
typedef uint32_t trace_id;
enum { TRACE_ID_BITS = 22, TRACE_ID_MASK = (1 << TRACE_ID_BITS) - 1, TRACE_MAX_DEPTH = 64 };

/* Callers are hashed in runs of this many, so a few more may be hashed than are kept. */
enum { DEPOT_STRIDE = 3 };

enum event {
  EVENT_ALLOCATE,
  EVENT_FREE,
  EVENT_CONSTRUCT,
  EVENT_DESTROY,      /* The tag is the object's vtable row. */
  EVENT_OVERWRITE,    /* The tag is how many bytes before the vptr the write began. */
  EVENT_PARTIAL_COPY, /* The tag is the row of the vptr that was copied in. */
  EVENT_POOL,         /* The tag is the pool's number. */
  EVENT_OTHER,
};

struct trace {
  const uintptr_t *frames; /* Return addresses, innermost first. */
  uint32_t thread;
  uint32_t tag : 20, event : 4, depth : 8;
};

/* Open addressing. An entry is the top of a hash above a trace_id, or 0. */
struct depot_index {
  uint64_t shift; /* Turns a hash into a position. */
  uint64_t entries[];
};

struct depot {
  struct depot_index *index;
  size_t depth; /* Frames to record. */
};
extern struct depot depot CORE_API(depot);

KEEPS_REGISTERS trace_id depot_capture_slowly(const struct frame_link *frame, enum event event,
                                              uint32_t tag) CORE_API(depot_capture_slowly);
/* Null for 0. */
const struct trace *depot_get(trace_id id) CORE_API(depot_get);
size_t depot_bytes(void) CORE_API(depot_bytes);

ALWAYS_INLINE uint64_t depot_hash_start(enum event event, uint32_t tag, uint32_t thread) {
  return (((uint64_t)thread << 24 | tag << 4 | event) + 1) * HASH_MULTIPLIER;
}

ALWAYS_INLINE uint64_t depot_hash_frame(uint64_t hash, uintptr_t return_address) {
  return (hash ^ return_address) * HASH_MULTIPLIER;
}

/* `callers` is the hash of every frame but the innermost, which is `pc`. */
ALWAYS_INLINE uint64_t depot_hash_event(uint64_t start, uintptr_t pc, uint64_t callers) {
  return depot_hash_frame(callers, depot_hash_frame(start, pc));
}

ALWAYS_INLINE trace_id depot_find(const struct depot_index *index, uint64_t hash) {
  for (const uint64_t *entry = &index->entries[hash >> index->shift];; entry++) {
    /* Pairs with the exchange in index_add. */
    const uint64_t found = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
    if (likely((found ^ hash) <= TRACE_ID_MASK) || !found)
      return found & TRACE_ID_MASK;
  }
}

ALWAYS_INLINE uint64_t depot_hash_callers(const struct frame_link *link, uintptr_t top) {
  uint64_t hash = HASH_MULTIPLIER;
  for (ptrdiff_t left = (ptrdiff_t)depot.depth - 1; left > 0; left -= DEPOT_STRIDE) {
#pragma clang loop unroll(full)
    for (int step = 0; step < DEPOT_STRIDE; step++) {
      const struct frame_link *outer = link->outer;
      if (unlikely(outer <= link))
        return hash;
      SIGNAL_FENCE(); /* Two branches are fewer instructions than one that joins both tests. */
      if (unlikely((uintptr_t)outer >= top))
        return hash;
      hash = depot_hash_frame(hash, outer->return_address);
      link = outer;
    }
  }
  return hash;
}

/* Records the stack of whoever called the owner of `frame`. A known stack is only hashed. All the
 * events of one call of that function can share `*callers`, which starts as 0, and one walk. */
ALWAYS_INLINE trace_id depot_capture_sharing(const struct frame_link *frame, uint64_t *callers,
                                             enum event event, uint32_t tag) {
  if (!*callers) {
    const uintptr_t top = this_thread.stack_top;
    if (unlikely((uintptr_t)frame < this_thread.stack_low) || unlikely((uintptr_t)frame >= top))
      return depot_capture_slowly(frame, event, tag);
    *callers = depot_hash_callers(frame, top);
  }
  const trace_id id =
      depot_find(depot.index, depot_hash_event(depot_hash_start(event, tag, this_thread.number),
                                               frame->return_address, *callers));
  return likely(id) ? id : depot_capture_slowly(frame, event, tag);
}

ALWAYS_INLINE trace_id depot_capture(const struct frame_link *frame, enum event event,
                                     uint32_t tag) {
  uint64_t callers = 0;
  return depot_capture_sharing(frame, &callers, event, tag);
}
