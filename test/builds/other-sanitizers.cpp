// Object checks are added to another sanitizer's build, and that sanitizer keeps finding its own bugs.
// DEFINE: %{with} =
// DEFINE: %{check} = %vptrsan_cxx -g -O1 %{with} %s -o %t && env VPTRSAN_OPTIONS=warn_unchecked=0 %t none 2>&1 | count 0 && \
// DEFINE:   not %t pool 2>&1 | FileCheck %s --check-prefix=POOL && \
// DEFINE:   not %t delete 2>&1 | FileCheck %s --check-prefix=DELETE

// REDEFINE: %{with} = -fvptrsan=objects -fsanitize=address,undefined
// RUN: %{check} && not %t heap 2>&1 | FileCheck %s --check-prefix=ASAN
// RUN: %t none 2>&1 | count 0
// REDEFINE: %{with} = -fvptrsan=objects -fsanitize=thread
// RUN: %{check} && not %t race 2>&1 | FileCheck %s --check-prefix=TSAN
// RUN: %t none 2>&1 | grep 'only objects are checked.*build without -fsanitize=thread' | count 1
// REDEFINE: %{with} = -fvptrsan=objects -fsanitize=undefined
// RUN: %{check} && %t shift 2>&1 | FileCheck %s --check-prefix=UBSAN
// REDEFINE: %{with} = -fsanitize=undefined
// RUN: %{check} && not %t heap 2>&1 | FileCheck %s --check-prefix=OURS

// ASAN: ERROR: AddressSanitizer: heap-buffer-overflow
// TSAN: WARNING: ThreadSanitizer: data race
// UBSAN: runtime error: shift exponent
// OURS: ERROR: VptrSanitizer: heap-buffer-overflow
#include <cstring>
#include <new>
#include <pthread.h>

struct Job {
  virtual ~Job() = default;
  virtual void run() {}
};

static const char *bug;
static volatile int shared;

static bool is(const char *name) { return std::strcmp(bug, name) == 0; }

static void *churn(void *) {
  for (int i = 0; i < 1000; i++) {
    Job *volatile job = new Job;
    job->run();
    delete job;
  }
  if (is("race")) shared = 1;
  return nullptr;
}

int main(int, char **argv) {
  bug = argv[1];
  pthread_t threads[2];
  for (pthread_t &thread : threads) pthread_create(&thread, nullptr, churn, nullptr);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);

  char *volatile slot = new char[sizeof(Job)];
  Job *volatile job = new (slot) Job;
  job->~Job();
  if (is("pool")) job->run();
  // POOL: ERROR: VptrSanitizer: use-after-destroy
  // POOL: #0 {{.*}} main {{.*}}.cpp:[[@LINE-2]]
  if (is("heap")) shared = static_cast<unsigned char>(slot[sizeof(Job)]);
  delete[] slot;

  job = new Job;
  delete job;
  if (is("delete")) delete job;
  // DELETE: Sanitizer: {{double-delete|heap-use-after-free}}
  // DELETE: #0 {{.*}} main {{.*}}.cpp:[[@LINE-2]]
  shared = is("shift") ? 40 : 1;
  shared = 1 << shared;
}
