/* os/lock.h: a lock for short work. All zeroes is unlocked. */
#pragma once
#include "os/syscall.h"

struct lock {
  void *owner; /* A thread pointer. */
};

/* Fails, rather than deadlock, if a signal handler has interrupted this thread's own hold. */
static inline bool lock_acquire(struct lock *lock) {
  void *const self = __builtin_thread_pointer();
  for (unsigned tries = 0;; tries++) {
    void *owner = __atomic_load_n(&lock->owner, __ATOMIC_RELAXED);
    /* Pairs with the store in lock_release. */
    if (!owner && __atomic_compare_exchange_n(&lock->owner, &owner, self, true, __ATOMIC_ACQUIRE,
                                              __ATOMIC_RELAXED))
      return true;
    if (owner == self)
      return false;
    if (tries < 100)
      __builtin_ia32_pause();
    else if (tries < 200)
      SYSCALL(SYS_sched_yield);
    else /* A real-time thread's yield would never let the owner run. */
      SYSCALL(SYS_nanosleep, ((const long[]){0, 100000}));
  }
}

static inline void lock_release(struct lock *lock) {
  __atomic_store_n(&lock->owner, NULL, __ATOMIC_RELEASE);
}
