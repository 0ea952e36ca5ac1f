/* os/threads.h: keeps each thread's number, name and stack bounds. It takes no lock. It works in
 * signal handlers, and for threads that the runtime did not see start. */
#pragma once
#include "base/bits.h"
#include "base/text.h"
#include "os/linux/single_threaded.h"

struct thread {
  /* A hash of the number, which is mixed into the hashes of events. Instrumented code reads it as
   * __vptrsan_thread_salt, so it stays first. */
  uint64_t salt;
  /* All of [stack_low, stack_top) is known to be readable. The range grows on demand. */
  uintptr_t stack_low, stack_top;
  uintptr_t stack_floor; /* The range can never grow below this address. */
  uint32_t number;       /* The main thread is 0. This is valid once stack_top is set. */
  uintptr_t excused;     /* A dead object whose next virtual call has already been reported. */
};
extern THREAD_LOCAL struct thread this_thread CORE_API(this_thread);

#define THREAD_UNKNOWN UINT32_MAX

static inline uint64_t threads_salt(uint32_t number) {
  return (number + (uint64_t)1) * HASH_MULTIPLIER;
}

/* Returns the calling thread's number, and gives it one if it has none. */
uint32_t threads_number(void) CORE_API(threads_number);
/* Returns the number for a thread that is about to be created. The creator calls this, so that
 * threads are numbered in the order of their creation. */
uint32_t threads_announce(uint32_t creation_trace) CORE_API(threads_announce);
/* A new thread calls this first, with the number that threads_announce returned. */
void threads_begin(uint32_t number) CORE_API(threads_begin);
/* A thread calls this as it ends, so that later reports still know its name. */
void threads_end(void) CORE_API(threads_end);
void threads_after_fork(void);

/* Returns true only if this process has never had a second thread. It costs one load. */
ALWAYS_INLINE bool threads_never_started(void);
/* Lets other threads run. */
void threads_yield(void) CORE_API(threads_yield);
/* Returns false only if this is now the only thread. It may cost a system call. */
bool threads_others_exist(void) CORE_API(threads_others_exist);

/* Returns whether `address` is on the calling thread's own stack. It may cost system calls. */
bool threads_stack_holds(uintptr_t address) CORE_API(threads_stack_holds);
/* Returns whether `address` is in the part of this thread's stack that has been found readable so
 * far. */
ALWAYS_INLINE bool threads_known_stack_holds(uintptr_t address) {
  if (unlikely(address < this_thread.stack_low))
    return false;
  /* The fence keeps the two tests apart, which takes fewer instructions than joining them. */
  SIGNAL_FENCE();
  return likely(address < this_thread.stack_top);
}
/* The top of a thread's stack, which holds only the frames that started the thread. */
struct stack_base {
  uintptr_t begin, end;
};
struct stack_base threads_stack_base(void) CORE_API(threads_stack_base);
/* Records where a thread's base ends. `frame` belongs to the function that libc called to run this
 * new thread. */
void threads_note_first_frame(const struct frame_record *frame) CORE_API(threads_note_first_frame);
/* Appends a description such as `T2 "loader"`. Only the names of the last 4096 threads are kept. */
void threads_describe(struct text *out, uint32_t number);
/* Returns the stack that created the thread, as a trace_id, or 0 if that is unknown. */
uint32_t threads_creation_trace(uint32_t number);
