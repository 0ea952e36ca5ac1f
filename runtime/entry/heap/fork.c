/* entry/heap/fork.c: keeps the heap library's state consistent across fork. */
#include "entry/heap/fork.h"
#include "entry/heap/entries.h"
#include "heap/heap.h"
#include <pthread.h>

static void before_fork(void) {
  leak_check_before_fork();
  heap_lock_all();
}

static void in_forked_child(void) {
  heap_unlock_all();
  leak_check_in_forked_child();
  profile_in_forked_child();
  signals_in_new_process();
}

/* Registered before the program's, these run innermost, so its handlers may allocate. */
void fork_start(void) { pthread_atfork(before_fork, heap_unlock_all, in_forked_child); }
