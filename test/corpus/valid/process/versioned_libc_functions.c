// Functions of libc whose oldest version behaves otherwise than the one that programs call.
// KIND: none
#define _GNU_SOURCE
#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())

int main(void) {
  char *path = realpath("/", NULL);
  CHECK(path && path[0] == '/');
  free(path);

  cpu_set_t cpus;
  CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 0);

  glob_t found;
  CHECK(glob("/", 0, NULL, &found) == 0 && found.gl_pathc == 1);
  globfree(&found);

  // The old condition variable is a pointer to a block, and knows only the real-time clock.
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_condattr_t attributes;
  pthread_cond_t condition;
  struct timespec now;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  CHECK(pthread_cond_init(&condition, &attributes) == 0);
  clock_gettime(CLOCK_MONOTONIC, &now);
  pthread_mutex_lock(&mutex);
  CHECK(pthread_cond_timedwait(&condition, &mutex, &now) == ETIMEDOUT);
  pthread_mutex_unlock(&mutex);
  return pthread_cond_destroy(&condition);
}
