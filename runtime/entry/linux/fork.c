/* entry/linux/fork.c: keeps the heap library's state consistent across fork. */
#include "entry/linux/fork.h"
#include "entry/linux/intercept.h"
#include "entry/linux/signal_actions.h"
#include "heap/lock.h"
#include "leak/leak_check.h"
#include "stats/profile.h"
#include <pthread.h>

/* These work glibc's recursive lock on its list of streams. */
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

typedef void fork_handler(void);
DECLARE_REAL(int, __register_atfork, (fork_handler *, fork_handler *, fork_handler *, void *));

/* It is false if the fork is in a signal handler that has interrupted the holder of heap_lock. */
static bool has_locked_heap;

static void unlock_heap(void) {
  if (has_locked_heap)
    lock_release(&heap_lock);
}

/* fork locks the list of streams after the last handler has run. The thread that holds that lock
 * may be waiting for a stream, whose own holder may be in malloc. So the list must be locked before
 * the heap. */
static void before_fork(void) {
  leak_check_before_fork();
  _IO_list_lock();
  has_locked_heap = lock_acquire(&heap_lock);
}

static void in_parent(void) {
  unlock_heap();
  _IO_list_unlock();
}

static void in_child(void) {
  unlock_heap();
  _IO_list_resetlock();
  leak_check_in_forked_child();
  profile_in_forked_child();
  signal_actions_in_forked_child();
}

static void register_handlers(void) {
  REAL(__register_atfork)(before_fork, in_parent, in_child, NULL);
}

void fork_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_handlers);
}

/* pthread_atfork calls this, perhaps from a constructor that runs before this library's. The
 * handlers that are registered first run closest to the fork. Those must be the runtime's, so that
 * the heap is not locked while another handler waits for a thread that allocates. */
REPLACE(int, __register_atfork,
        (fork_handler * before, fork_handler *parent, fork_handler *child, void *module)) {
  fork_start();
  return REAL(__register_atfork)(before, parent, child, module);
}
