/* trace/depot.h: the stack depot. It stores each distinct event once, with its thread and its
 * stack, and never frees it. It takes no lock, so signal handlers and forked children may use it.
 *
 * Recursion can produce any number of distinct stacks. So when the depot grows large, a new stack
 * loses the frames that repeat an inner one, which cannot change whether a suppression matches.
 * Only much later does it lose its outer frames. */
#pragma once
#include "arch/cpu.h"
#include "base/bits.h"
#include "os/threads.h"

/* A trace_id names a stored event. It is 0 if there is no event, as when the depot is full. */
typedef uint32_t trace_id;
enum { TRACE_ID_BITS = 22, TRACE_ID_MASK = (1 << TRACE_ID_BITS) - 1, TRACE_MAX_DEPTH = 64 };

/* No event has this id. An object record holds it as the end of the previous object, if the new
 * object was constructed while that one's destructor was still running. */
enum { DEPOT_OVERLAPPED = TRACE_ID_MASK };

/* Frames are hashed in runs of this many, so a few more may be hashed than are kept. */
enum { DEPOT_STRIDE = 3 };

enum event {
  EVENT_ALLOCATE,
  EVENT_FREE,
  EVENT_CONSTRUCT,
  EVENT_DESTROY,      /* The tag is the id of the object's vtable record. */
  EVENT_OVERWRITE,    /* The tag is how many bytes before the vptr the write began. */
  EVENT_PARTIAL_COPY, /* The tag is the vtable id of the vptr that was copied in. */
  EVENT_POOL,         /* The tag is the pool's number. */
  EVENT_PLACE, /* A new-expression. If it begins a generation, the tag is its class's number. */
  EVENT_MARK,  /* A destruction or a wrong downcast. The tag holds the number of a class. */
  EVENT_OTHER,
};

struct trace {
  const uintptr_t *frames; /* Return addresses, innermost first. */
  uint32_t thread;
  uint32_t tag : 20, event : 4, depth : 8;
};

/* A hash table with open addressing. An entry is 0, or it holds the top bits of a hash above a
 * trace_id. */
struct depot_index {
  uint64_t mask; /* One less than the number of positions. */
  uint64_t entries[];
};

struct depot {
  struct depot_index *index;
  struct trace *traces;
  size_t depth;         /* The number of frames to record. */
  size_t object_depth;  /* The same for an event on an object. */
  bool shortens_locals; /* See depot_capture_on. */
};
extern struct depot depot CORE_API(depot);

/* A walk ends after `depth` frames, or after the first frame that lies above `last`. */
struct depot_reach {
  size_t depth;
  uintptr_t last;
};

/* Walks the stack and stores the event. Returns 0 if the depot is full. */
KEEPS_REGISTERS trace_id depot_capture_slow(const struct frame_record *frame,
                                            struct depot_reach reach, enum event event,
                                            uint32_t tag) CORE_API(depot_capture_slow);
/* Works like depot_hash_callers, on a stack whose bounds are unknown, such as a fiber's. */
KEEPS_REGISTERS uint64_t depot_hash_callers_slow(const struct frame_record *frame, size_t depth)
    CORE_API(depot_hash_callers_slow);
/* Returns the stored event, or null for 0 and for DEPOT_OVERLAPPED. */
ALWAYS_INLINE const struct trace *depot_get(trace_id id) {
  return id && id != DEPOT_OVERLAPPED ? &__atomic_load_n(&depot.traces, __ATOMIC_RELAXED)[id]
                                      : NULL;
}
size_t depot_bytes(void) CORE_API(depot_bytes);

/* The hash of the callers starts from this value. It must not cancel out against a thread's
 * salt. */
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
  return __builtin_bswap64(hash) & index->mask; /* The top bits of a product are the best mixed. */
}

ALWAYS_INLINE trace_id depot_find(const struct depot_index *index, uint64_t hash) {
  for (size_t at = depot_position(index, hash);; at++) {
    /* This pairs with the exchange in index_add. */
    const uint64_t found = __atomic_load_n(&index->entries[at], __ATOMIC_ACQUIRE);
    if (likely((found ^ hash) <= TRACE_ID_MASK))
      return found & TRACE_ID_MASK;
    if (!found)
      return 0;
  }
}

/* Hashes the return addresses of the frames outside `frame`. It follows frame pointers for as long
 * as they rise and stay below `top`. */
ALWAYS_INLINE uint64_t depot_hash_callers(const struct frame_record *frame, size_t depth,
                                          uintptr_t top) {
  uint64_t hash = DEPOT_NO_CALLERS;
  ptrdiff_t left = (ptrdiff_t)depth;
  do {
#pragma clang loop unroll(full)
    for (int step = 0; step < DEPOT_STRIDE; step++) {
      const struct frame_record *outer = frame->outer;
      if (unlikely(outer <= frame))
        return hash;
      /* The fence keeps the two tests apart, which takes fewer instructions than joining them. */
      SIGNAL_FENCE();
      if (unlikely((uintptr_t)outer >= top))
        return hash;
      hash = depot_hash_frame(hash, cpu_code_address(outer->return_address));
      frame = outer;
    }
  } while ((left -= DEPOT_STRIDE) > 1);
  return hash;
}

/* Does the same, but stops at the caller of the function whose frame holds `local`. */
ALWAYS_INLINE uint64_t depot_hash_callers_to(const struct frame_record *frame, uintptr_t local) {
  uint64_t hash = DEPOT_NO_CALLERS;
  for (size_t left = depot.object_depth; left > 1 && (uintptr_t)frame <= local; left--) {
    const struct frame_record *outer = frame->outer;
    if (unlikely(outer <= frame) || unlikely((uintptr_t)outer >= this_thread.stack_top))
      break;
    hash = depot_hash_frame(hash, cpu_code_address(outer->return_address));
    frame = outer;
  }
  return hash;
}

ALWAYS_INLINE uint64_t depot_hash_all_callers(const struct frame_record *frame, size_t depth) {
  return threads_known_stack_holds((uintptr_t)frame)
             ? depot_hash_callers(frame, depth, this_thread.stack_top)
             : depot_hash_callers_slow(frame, depth);
}

ALWAYS_INLINE trace_id depot_look_up(const struct frame_record *frame, uint64_t callers,
                                     enum event event, uint32_t tag) {
  return depot_find(depot_current_index(),
                    depot_hash_event(event, tag, this_thread.salt, frame->return_address, callers));
}

/* Records an event on an object, at the call of the function that owns `frame`. A known stack is
 * only hashed and looked up.
 *
 * With `shortens_locals`, the stack of an event on a local ends at the caller of the function that
 * declares the local, so it seldom needs a walk. `*callers` starts as 0, and lets all the other
 * events in one call of a program's function share one walk. Once it is set, locals use it too. */
ALWAYS_INLINE trace_id depot_capture_on(uintptr_t object, const struct frame_record *frame,
                                        uint64_t *callers, enum event event, uint32_t tag) {
  const bool is_local = !*callers && object > (uintptr_t)frame && object < this_thread.stack_top &&
                        (uintptr_t)frame >= this_thread.stack_low && likely(depot.shortens_locals);
  if (!is_local && !*callers)
    *callers = depot_hash_all_callers(frame, depot.object_depth);
  const trace_id id =
      depot_look_up(frame, is_local ? depot_hash_callers_to(frame, object) : *callers, event, tag);
  return likely(id)
             ? id
             : depot_capture_slow(
                   frame, (struct depot_reach){depot.object_depth, is_local ? object : UINTPTR_MAX},
                   event, tag);
}

/* Records any other event. */
ALWAYS_INLINE trace_id depot_capture(const struct frame_record *frame, enum event event,
                                     uint32_t tag) {
  const trace_id id = depot_look_up(frame, depot_hash_all_callers(frame, depot.depth), event, tag);
  return likely(id) ? id
                    : depot_capture_slow(frame, (struct depot_reach){depot.depth, UINTPTR_MAX},
                                         event, tag);
}
