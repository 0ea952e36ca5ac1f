/* os/threads.h: each thread's number, name and stack. It works for threads that the runtime never
 * saw start, and in signal handlers. */
#pragma once
#include "base/bits.h"
#include "base/text.h"
#include "os/linux/single_threaded.h"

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

/* Returns true only if this process has never had a second thread. It costs one load. */
ALWAYS_INLINE bool threads_never_started(void);
/* Returns false only if this is now the only thread. It may cost a system call. */
bool threads_others_exist(void) CORE_API(threads_others_exist);

bool threads_stack_holds(uintptr_t address) CORE_API(threads_stack_holds);
/* The same, for the part that has been found readable so far. */
ALWAYS_INLINE bool threads_known_stack_holds(uintptr_t address) {
  return likely(address >= this_thread.stack_low) && likely(address < this_thread.stack_top);
}
/* The part of a thread's stack where only the frames that started the thread lie. */
struct stack_base {
  uintptr_t begin, end;
};
struct stack_base threads_stack_base(void) CORE_API(threads_stack_base);
/* `frame` belongs to the function that libc has called to run this new thread. */
void threads_note_first_frame(const struct frame_record *frame) CORE_API(threads_note_first_frame);
/* Prints, say, `T2 "loader"`. Only the last 4096 threads' names are kept. */
void threads_describe(struct text *out, uint32_t number);
uint32_t threads_creation_trace(uint32_t number);
