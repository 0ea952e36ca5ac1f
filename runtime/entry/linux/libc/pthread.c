/* entry/linux/libc/pthread.c: checks that the memory of a mutex, a condition variable or another
 * pthread object is still there.
 *
 * Only the call that initializes an object counts as a write. Every check comes before the call,
 * because another thread may free the object as soon as it is unlocked. */
#include "entry/linux/libc/checked.h"
#include <pthread.h>

#define USES(T, name) CHECKED(int, name, (T * object), (object), READS(object, 1), )
#define INITIALIZES(T, name)                                                                       \
  CHECKED(int, name, (T * object, long a, long b), (object, a, b), WRITES(object, 1), )
#define TIMED(T, prefix, suffix)                                                                   \
  CHECKED(int, prefix##timed##suffix, (T * object, const struct timespec *until), (object, until), \
          READS(object, 1);                                                                        \
          READS(until, 1), )                                                                       \
  CHECKED(int, prefix##clock##suffix, (T * object, int clock, const struct timespec *until),       \
          (object, clock, until), READS(object, 1);                                                \
          READS(until, 1), )
/* The function stores one value of type `V` from an object of attributes. */
#define GETS(T, name, V)                                                                           \
  CHECKED(int, name, (const T *from, V *to), (from, to), READS(from, 1); WRITES(to, 1), )

INITIALIZES(pthread_mutex_t, pthread_mutex_init)
USES(pthread_mutex_t, pthread_mutex_lock)
USES(pthread_mutex_t, pthread_mutex_trylock)
TIMED(pthread_mutex_t, pthread_mutex_, lock)
USES(pthread_mutex_t, pthread_mutex_unlock)
USES(pthread_mutex_t, pthread_mutex_destroy)

INITIALIZES(pthread_rwlock_t, pthread_rwlock_init)
USES(pthread_rwlock_t, pthread_rwlock_rdlock)
USES(pthread_rwlock_t, pthread_rwlock_wrlock)
USES(pthread_rwlock_t, pthread_rwlock_tryrdlock)
USES(pthread_rwlock_t, pthread_rwlock_trywrlock)
TIMED(pthread_rwlock_t, pthread_rwlock_, rdlock)
TIMED(pthread_rwlock_t, pthread_rwlock_, wrlock)
USES(pthread_rwlock_t, pthread_rwlock_unlock)
USES(pthread_rwlock_t, pthread_rwlock_destroy)

INITIALIZES(int, pthread_spin_init)
USES(int, pthread_spin_lock)
USES(int, pthread_spin_trylock)
USES(int, pthread_spin_unlock)
USES(int, pthread_spin_destroy)

INITIALIZES(pthread_barrier_t, pthread_barrier_init)
USES(pthread_barrier_t, pthread_barrier_wait)
USES(pthread_barrier_t, pthread_barrier_destroy)

INITIALIZES(pthread_cond_t, pthread_cond_init)
USES(pthread_cond_t, pthread_cond_signal)
USES(pthread_cond_t, pthread_cond_broadcast)
USES(pthread_cond_t, pthread_cond_destroy)

INTERCEPT(int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex)) {
  const struct caller caller = CALLER("pthread_cond_wait");
  READS(condition, 1);
  READS(mutex, 1);
  return REAL(pthread_cond_wait)(condition, mutex);
}

INTERCEPT(int, pthread_cond_timedwait,
          (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *until)) {
  const struct caller caller = CALLER("pthread_cond_timedwait");
  READS(condition, 1);
  READS(mutex, 1);
  READS(until, 1);
  return REAL(pthread_cond_timedwait)(condition, mutex, until);
}

INTERCEPT(int, pthread_cond_clockwait,
          (pthread_cond_t * condition, pthread_mutex_t *mutex, int clock,
           const struct timespec *until)) {
  const struct caller caller = CALLER("pthread_cond_clockwait");
  READS(condition, 1);
  READS(mutex, 1);
  READS(until, 1);
  return REAL(pthread_cond_clockwait)(condition, mutex, clock, until);
}

CHECKED(int, pthread_once, (int *flag, void *function), (flag, function), READS(flag, 1), )

/* C11's objects are those of pthreads, but glibc calls the functions above by private names. */
INITIALIZES(pthread_mutex_t, mtx_init)
USES(pthread_mutex_t, mtx_lock)
USES(pthread_mutex_t, mtx_trylock)
CHECKED(int, mtx_timedlock, (pthread_mutex_t * m, const struct timespec *until), (m, until),
        READS(m, 1), )
USES(pthread_mutex_t, mtx_unlock)
USES(pthread_mutex_t, mtx_destroy)
INITIALIZES(pthread_cond_t, cnd_init)
USES(pthread_cond_t, cnd_signal)
USES(pthread_cond_t, cnd_broadcast)
CHECKED(int, cnd_wait, (pthread_cond_t * c, pthread_mutex_t *m), (c, m), READS(c, 1); READS(m, 1), )
CHECKED(int, cnd_timedwait, (pthread_cond_t * c, pthread_mutex_t *m, void *until), (c, m, until),
        READS(c, 1);
        READS(m, 1), )
USES(pthread_cond_t, cnd_destroy)
CHECKED(long, call_once, (int *flag, void *function), (flag, function), READS(flag, 1), )

GETS(pthread_attr_t, pthread_attr_getdetachstate, int)
GETS(pthread_attr_t, pthread_attr_getguardsize, size_t)
GETS(pthread_attr_t, pthread_attr_getinheritsched, int)
GETS(pthread_attr_t, pthread_attr_getschedparam, struct sched_param)
GETS(pthread_attr_t, pthread_attr_getschedpolicy, int)
GETS(pthread_attr_t, pthread_attr_getscope, int)
GETS(pthread_attr_t, pthread_attr_getstacksize, size_t)
GETS(pthread_mutexattr_t, pthread_mutexattr_gettype, int)
GETS(pthread_mutexattr_t, pthread_mutexattr_getpshared, int)
GETS(pthread_condattr_t, pthread_condattr_getclock, int)

INTERCEPT(int, pthread_getschedparam, (pthread_t thread, int *policy, struct sched_param *to)) {
  const struct caller caller = CALLER("pthread_getschedparam");
  WRITES(policy, 1);
  WRITES(to, 1);
  return REAL(pthread_getschedparam)(thread, policy, to);
}

CHECKED(int, pthread_getaffinity_np, (pthread_t t, size_t n, char *to), (t, n, to), ,
        WRITES(to, result ? 0 : n))
CHECKED(int, pthread_getcpuclockid, (pthread_t thread, int *to), (thread, to), WRITES(to, 1), )
