/* entry/linux/thread.c: intercepts pthread_create, to number each thread and record where it was
 * created. */
#include "entry/linux/heap_library.h"
#include "entry/linux/intercept.h"
#include "entry/linux/thread_joins.h"
#include "entry/linux/thread_life.h"
#include "heap/heap.h"
#include "os/futex.h"
#include "os/snapshot.h"
#include <errno.h>
#include <pthread.h>

struct start {
  void *(*routine)(void *);
  void *argument;
  uint32_t number;
  int may_run; /* The creator sets this once it has read the new thread's handle. */
};

/* Runs first in the new thread. The tail call keeps this function out of the thread's stack traces.
 */
static void *run_thread(void *context) {
  int *const may_run = &((struct start *)context)->may_run;
  while (!__atomic_load_n(may_run, __ATOMIC_ACQUIRE))
    futex_wait(may_run, 0, FUTEX_NO_LIMIT);
  const struct start start = *(struct start *)context;
  threads_begin(start.number);
  threads_note_first_frame(THIS_FRAME());
  struct block block;
  heap_find((uintptr_t)context, &block);
  heap_free(&block, 0);
  thread_life_begin();
  TAIL_CALL start.routine(start.argument);
}

INTERCEPT(int, pthread_create,
          (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
           void *argument)) {
  bool is_zeroed = false;
  heap_library_ensure_started();
  thread_life_before_create();
  struct start *start =
      heap_allocate(sizeof *start, 0, FAMILY_MALLOC | STATE_IGNORED, 0, &is_zeroed);
  if (!start)
    return EAGAIN;
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes)
    pthread_attr_getdetachstate(attributes, &state);
  const uint32_t number = threads_announce(depot_capture(THIS_FRAME(), EVENT_OTHER, 0));
  *start = (struct start){routine, argument, number, false};
  const int error = REAL(pthread_create)(thread, attributes, run_thread, start);
  snapshot_keep_listening();
  if (!error) {
    /* The new thread waits for this, because it may free the memory that holds its handle. */
    thread_joins_add(*thread, number, state == PTHREAD_CREATE_DETACHED);
    __atomic_store_n(&start->may_run, true, __ATOMIC_RELEASE);
    futex_wake(&start->may_run, 1);
  }
  struct block block;
  if (error && heap_find((uintptr_t)start, &block))
    heap_free(&block, 0);
  return error;
}
