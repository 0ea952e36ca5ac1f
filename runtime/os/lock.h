/* os/lock.h: a lock for short work. A waiter spins briefly and then sleeps. A lock that is all
 * zeroes is unlocked. Any thread may release it, as a forked child must if the holder was another
 * thread. */
#pragma once
#include "arch/cpu.h"
#include "os/futex.h"

struct lock {
  void *owner;      /* The holder's thread pointer, or null. */
  int has_sleepers; /* While this futex is 1, the next release must wake a thread. */
};

/* Returns whether the calling thread holds the lock. */
static inline bool lock_is_held(const struct lock *lock) {
  return __atomic_load_n(&lock->owner, __ATOMIC_RELAXED) == __builtin_thread_pointer();
}

static inline bool lock_try(struct lock *lock) {
  void *none = NULL;
  return __atomic_compare_exchange_n(&lock->owner, &none, __builtin_thread_pointer(), false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

/* Takes the lock and returns true. Returns false, instead of deadlocking, if this thread already
 * holds it, as when a signal handler has interrupted the holder. */
static inline bool lock_acquire(struct lock *lock) {
  enum { SPINS = 100 };
  for (int spins = 0; spins < SPINS; spins++) {
    const void *const owner = __atomic_load_n(&lock->owner, __ATOMIC_RELAXED);
    if (!owner && lock_try(lock))
      return true;
    if (owner == __builtin_thread_pointer())
      return false;
    cpu_pause();
  }
  for (;;) {
    /* Either lock_release sees this store, or lock_try sees the release. A thread that was woken
     * makes the store again, on behalf of those that still sleep. */
    __atomic_store_n(&lock->has_sleepers, 1, __ATOMIC_SEQ_CST);
    if (lock_try(lock))
      return true;
    /* The sleep has a limit, because a signal handler may take the woken thread away for good. */
    futex_wait(&lock->has_sleepers, 1, /*seconds=*/1);
  }
}

static inline void lock_release(struct lock *lock) {
  __atomic_store_n(&lock->owner, NULL, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&lock->has_sleepers, __ATOMIC_SEQ_CST) &&
      __atomic_exchange_n(&lock->has_sleepers, 0, __ATOMIC_SEQ_CST))
    futex_wake(&lock->has_sleepers, 1);
}
