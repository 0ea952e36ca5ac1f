// The rows for lookups by name, for pthread objects and for ioctl.
// RUN: %vptrsan_cxx -std=c++17 %s -o %t
// RUN: env VPTRSAN_OPTIONS=handle_ioctl=1 %t right
// RUN: env VPTRSAN_OPTIONS=handle_ioctl=1:symbolize=0 %t wrong
#include "../support/rows.h"
#include <clocale>
#include <glob.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/times.h>
#include <wordexp.h>

static void go_through_rows() {
  EACH("canonicalize_file_name", "textdomain", "sem_unlink") READS(name, "/missing", call(p));
  EACH("index", "rindex") READS(name, "abc", call(p, 'x'));
  READS("setlocale", "C", call(LC_ALL, p));
  EACH("glob", "glob64") WRITES(name, sizeof(glob_t), call("/missing", 0, nullptr, p));
  EACH("scandir", "scandir64") READS(name, "/missing", call(p, spare, nullptr, nullptr));
  READS("wordexp", "word", call(p, spare, WRDE_NOCMD));
  EACH("posix_spawn", "posix_spawnp") {
    const char *arguments[] = {"missing", nullptr};
    READS(name, "/missing", call(spare, p, nullptr, nullptr, arguments, nullptr));
  }
  WRITES("times", sizeof(tms), call(p));
  WRITES("ioctl", sizeof(int), call(source(), FIONREAD, p));
  EACH("fgetpos", "fgetpos64") WRITES(name, sizeof(fpos_t), call(stream(), p));
  WRITES("pthread_mutex_init", sizeof(pthread_mutex_t), call(p, nullptr));
  WRITES("pthread_rwlock_init", sizeof(pthread_rwlock_t), call(p, nullptr));
  WRITES("pthread_barrier_init", sizeof(pthread_barrier_t), call(p, nullptr, 1));
  WRITES("pthread_spin_init", sizeof(pthread_spinlock_t), call(p, 0));
  EACH("pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_destroy")
    WRITES(name, sizeof(pthread_mutex_t), call(p));
  EACH("mtx_init", "mtx_lock", "mtx_trylock", "mtx_destroy") WRITES(name, sizeof(pthread_mutex_t), call(p, 0));
  EACH("cnd_init", "cnd_signal", "cnd_broadcast", "cnd_destroy") WRITES(name, sizeof(pthread_cond_t), call(p));
  EACH("pthread_cond_signal", "pthread_cond_broadcast") WRITES(name, sizeof(pthread_cond_t), call(p));
  WRITES("pthread_attr_getstacksize", sizeof(size_t), call(spare, p));
  WRITES("pthread_getcpuclockid", sizeof(clockid_t), call(pthread_self(), p));
}
