/* trace/depot.h: stores each distinct event, with its thread and stack, once and for good.
 * It takes no lock, so signal handlers and forked children may use it.
 *
 * Recursion makes stacks without number. So as the depot grows, a new stack first loses the frames
 * that repeat an inner one, which no suppression can miss, and only much later its outer frames. */
#pragma once
#include "base/bits.h"
#include "os/threads.h"

/* Names a stored event. 0 is none: the depot is full. */
typedef uint32_t trace_id;
enum { TRACE_ID_BITS = 22, TRACE_ID_MASK = (1 << TRACE_ID_BITS) - 1, TRACE_MAX_DEPTH = 64 };

/* No event has this id. A live object has it as its previous object's end if it was built while
 * that one's destructor was still running. */
enum { DEPOT_OVERLAPPED = TRACE_ID_MASK };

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
  uint64_t mask; /* One less than the number of positions. */
  uint64_t entries[];
};

struct depot {
  struct depot_index *index;
  size_t depth; /* Frames to record. */
};
extern struct depot depot CORE_API(depot);

KEEPS_REGISTERS trace_id depot_capture_slow(const struct frame_record *frame, enum event event,
                                            uint32_t tag) CORE_API(depot_capture_slow);
/* For a stack of unknown extent. */
KEEPS_REGISTERS uint64_t depot_hash_callers_slow(const struct frame_record *frame)
    CORE_API(depot_hash_callers_slow);
/* Null for 0 and for DEPOT_OVERLAPPED. */
const struct trace *depot_get(trace_id id) CORE_API(depot_get);
size_t depot_bytes(void) CORE_API(depot_bytes);

/* Where the hash of the callers starts. It must not cancel against a thread's salt. */
#define DEPOT_NO_CALLERS UINT64_MAX

ALWAYS_INLINE uint64_t depot_hash_frame(uint64_t hash, uintptr_t return_address) {
  return (hash ^ return_address) * HASH_MULTIPLIER;
}

/* `callers` is the hash of every frame but the innermost, which is `pc`. */
ALWAYS_INLINE uint64_t depot_hash_event(enum event event, uint32_t tag, uint64_t thread_salt,
                                        uintptr_t pc, uint64_t callers) {
  return depot_hash_frame(callers, pc ^ thread_salt ^ ((uint64_t)tag << 4 | event) << 40);
}

/* The load pairs with the store in index_grow. */
ALWAYS_INLINE struct depot_index *depot_current_index(void) {
  return __atomic_load_n(&depot.index, __ATOMIC_ACQUIRE);
}

ALWAYS_INLINE size_t depot_position(const struct depot_index *index, uint64_t hash) {
  return __builtin_bswap64(hash) & index->mask; /* A product's top bits are its best. */
}

ALWAYS_INLINE trace_id depot_find(const struct depot_index *index, uint64_t hash) {
  for (size_t at = depot_position(index, hash);; at++) {
    /* Pairs with the exchange in index_add. */
    const uint64_t found = __atomic_load_n(&index->entries[at], __ATOMIC_ACQUIRE);
    if (likely((found ^ hash) <= TRACE_ID_MASK))
      return found & TRACE_ID_MASK;
    if (!found)
      return 0;
  }
}

ALWAYS_INLINE uint64_t depot_hash_callers(const struct frame_record *link, uintptr_t top) {
  uint64_t hash = DEPOT_NO_CALLERS;
  ptrdiff_t left = (ptrdiff_t)depot.depth;
  do {
#pragma clang loop unroll(full)
    for (int step = 0; step < DEPOT_STRIDE; step++) {
      const struct frame_record *outer = link->outer;
      if (unlikely(outer <= link))
        return hash;
      SIGNAL_FENCE(); /* Two branches are fewer instructions than one that joins both tests. */
      if (unlikely((uintptr_t)outer >= top))
        return hash;
      hash = depot_hash_frame(hash, outer->return_address);
      link = outer;
    }
  } while ((left -= DEPOT_STRIDE) > 1);
  return hash;
}

/* Records the stack of whoever called the owner of `frame`. A known stack is only hashed. All the
 * events of one call of that function can share `*callers`, which starts as 0, and one walk. */
ALWAYS_INLINE trace_id depot_capture_sharing(const struct frame_record *frame, uint64_t *callers,
                                             enum event event, uint32_t tag) {
  if (!*callers)
    *callers = threads_known_stack_holds((uintptr_t)frame)
                   ? depot_hash_callers(frame, this_thread.stack_top)
                   : depot_hash_callers_slow(frame);
  const trace_id id =
      depot_find(depot_current_index(),
                 depot_hash_event(event, tag, this_thread.salt, frame->return_address, *callers));
  return likely(id) ? id : depot_capture_slow(frame, event, tag);
}

ALWAYS_INLINE trace_id depot_capture(const struct frame_record *frame, enum event event,
                                     uint32_t tag) {
  uint64_t callers = 0;
  return depot_capture_sharing(frame, &callers, event, tag);
}
