// A mutex, a condition variable, a FILE, a DIR or a thread that is gone is reported at its next use.
// RUN: %vptrsan_cxx -w -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -O2 %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <condition_variable>
#include <dirent.h>
#include <mutex>
#include <shared_mutex>
#include <threads.h>
#include <thread>

template <class T, class Use> static void after_delete(int wrong, Use use) {
  T *volatile object = new T;
  if (wrong)
    delete object;
  use(*object);
  delete object;
}

CASE(mutex) {
  after_delete<std::mutex>(wrong, [](auto &m) { m.lock(), m.unlock(); });
}
// CHECK-LABEL: case mutex:
// CHECK: Read access by pthread_mutex_lock to a heap block that was freed.

CASE(rwlock) {
  after_delete<std::shared_mutex>(wrong, [](auto &m) { m.lock_shared(), m.unlock_shared(); });
}
// CHECK-LABEL: case rwlock:
// CHECK: Read access by pthread_rwlock_rdlock

CASE(condition) {
  after_delete<pthread_cond_t>(wrong, [](auto &c) { pthread_cond_init(&c, nullptr); });
}
// CHECK-LABEL: case condition:
// CHECK: Write access by pthread_cond_init

CASE(once) {
  after_delete<std::once_flag>(wrong, [](auto &flag) { std::call_once(flag, [] {}); });
}
// CHECK-LABEL: case once:
// CHECK: Read access by pthread_once

CASE(c11_mutex) {
  after_delete<mtx_t>(wrong, [](auto &m) { mtx_lock(&m), mtx_unlock(&m); });
}
// CHECK-LABEL: case c11_mutex:
// CHECK: Read access by mtx_lock

VALID(once_throws) {
  std::once_flag flag;
  int calls = 0;
  try {
    std::call_once(flag, [&] { throw calls++; });
  } catch (int) {
  }
  std::call_once(flag, [&] { calls++; });
  std::call_once(flag, [&] { calls++; });
  REQUIRE(calls == 2);
}

VALID(waits) {
  std::mutex lock;
  std::condition_variable changed;
  bool is_done = false;
  std::thread worker([&] {
    const std::lock_guard<std::mutex> guard(lock);
    is_done = true;
    changed.notify_one();
  });
  std::unique_lock<std::mutex> held(lock);
  REQUIRE(changed.wait_for(held, std::chrono::seconds(100), [&] { return is_done; }));
  worker.join();
}

CASE(file) {
  FILE *volatile file = fopen("/dev/null", "w");
  REQUIRE(fputc('x', file) == 'x' && !fseek(file, 0, SEEK_SET) && !feof(file));
  if (wrong)
    fclose(file);
  fprintf(file, "%d", 1);
  REQUIRE(!fclose(file));
}
// CHECK-LABEL: case file:
// CHECK: Read access by fprintf to a heap block that was freed.
// CHECK: freed by thread T0 here:
// CHECK-NEXT: #0 {{.*}}handles.cpp:[[@LINE-7]]

CASE(directory) {
  DIR *volatile directory = opendir("/");
  REQUIRE(readdir(directory));
  for (int i = 0; i <= wrong; i++)
    closedir(directory);
}
// CHECK-LABEL: case directory:
// CHECK: Read access by closedir

static pthread_t start() {
  pthread_t thread;
  REQUIRE(!pthread_create(&thread, nullptr, [](void *) -> void * { return nullptr; }, nullptr));
  return thread;
}

CASE(joined_twice) {
  for (int i = 0; i < 100; i++) // glibc gives each of these threads the same handle.
    pthread_join(start(), nullptr);
  const pthread_t thread = start();
  for (int i = 0; i <= wrong; i++)
    pthread_join(thread, nullptr);
}
// CHECK-LABEL: case joined_twice:
// CHECK: ERROR: VptrSanitizer: bad-argument
// CHECK: Join of a thread that was already joined.

CASE(detached) {
  const pthread_t thread = start();
  if (wrong)
    pthread_detach(thread);
  pthread_join(thread, nullptr);
}
// CHECK-LABEL: case detached:
// CHECK: Join of a thread that is detached.
