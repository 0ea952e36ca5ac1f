/* os/threads.h: each thread's number, name and stack. It works for threads that the runtime never
 * saw start, and in signal handlers. */
#pragma once
#include "base/bits.h"
#include "base/text.h"

struct thread {
  /* All of [stack_low, stack_top) is known to be readable. The range grows on demand. */
  uintptr_t stack_low, stack_top;
  uint64_t salt;         /* From the number, for hashes. */
  uintptr_t stack_floor; /* It can never grow below this. */
  uint32_t number;       /* The main thread is 0. Valid once stack_top is set. */
  uintptr_t excused;     /* A dead object whose next call has been reported already. */
};
extern THREAD_LOCAL struct thread this_thread CORE_API(this_thread);

#define THREAD_UNKNOWN UINT32_MAX

static inline uint64_t threads_salt(uint32_t number) { return number * HASH_MULTIPLIER; }

uint32_t threads_number(void) CORE_API(threads_number);
/* A creator takes the number, so that threads count in the order of their creation. */
uint32_t threads_announce(uint32_t creation_trace) CORE_API(threads_announce);
void threads_begin(uint32_t number) CORE_API(threads_begin);
/* Keeps the name for later reports. */
void threads_end(void) CORE_API(threads_end);
void threads_after_fork(void);

bool threads_stack_holds(uintptr_t address) CORE_API(threads_stack_holds);
/* The same, for the part that has been found readable so far. */
ALWAYS_INLINE bool threads_known_stack_holds(uintptr_t address) {
  return likely(address >= this_thread.stack_low) && likely(address < this_thread.stack_top);
}
/* A fiber is to run at `address`, which may be in a local array. */
void threads_note_fiber_stack(uintptr_t address) CORE_API(threads_note_fiber_stack);
/* False if the caller may be on a signal stack or a fiber's. Then its stack pointer says nothing of
 * how much of the thread's stack is in use. */
bool threads_runs_on_own_stack(void) CORE_API(threads_runs_on_own_stack);
/* Prints, say, `T2 "loader"`. Only the last 4096 threads' names are kept. */
void threads_describe(struct text *out, uint32_t number);
uint32_t threads_creation_trace(uint32_t number);
