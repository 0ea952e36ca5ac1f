// A detached thread may end during exit, after a handler has deleted the key that would free its data.
// RUN: %vptrsan_cxx -g %s -o %t && %t
// RUN: not %t early 2>&1 | FileCheck %s
// CHECK: Direct leak of 120 byte(s)
#include <atomic>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_key_t key;
static std::atomic<pid_t> worker;
static std::atomic<bool> may_end;

static void *work(void *) {
  pthread_setspecific(key, malloc(120));
  worker = gettid();
  while (!may_end) sched_yield();
  return nullptr;
}

static void shut_down() {
  pthread_key_delete(key);
  may_end = true;
  while (syscall(SYS_tgkill, getpid(), worker.load(), 0) == 0) sched_yield();
}

int main(int count, char **) {
  pthread_t thread;
  pthread_key_create(&key, free);
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_detach(thread);
  while (!worker) sched_yield();
  if (count > 1)
    shut_down();
  else
    atexit(shut_down);
}
