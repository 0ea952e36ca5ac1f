// Reports name running and finished threads, say where each was created, and keep a name's control
// characters from the terminal.
// RUN: %vptrsan_cxx -g %s -o %t -pthread && not %t 2>&1 | FileCheck %s
#include <pthread.h>

static int *score;

static void *load(void *) {
  pthread_setname_np(pthread_self(), "lädt\033[2J");
  delete score;
  return nullptr;
}

static void *play(void *) {
  pthread_setname_np(pthread_self(), "zone-3");
  *score = 1;
  return nullptr;
}

int main() {
  pthread_t thread;
  score = new int;
  pthread_create(&thread, nullptr, load, nullptr);
  pthread_join(thread, nullptr);
  pthread_create(&thread, nullptr, play, nullptr);
  pthread_join(thread, nullptr);
  // CHECK: WRITE of size 4 at {{.*}} thread T2 "zone-3"
  // CHECK: freed by thread T1 "lädt?[2J" here:
  // CHECK: allocated by thread T0 here:
  // CHECK: Thread T2 "zone-3" was created by thread T0 here:
  // CHECK-NEXT: #0 {{.*}} main {{.*}}.cpp:[[@LINE-6]]
  // CHECK: Thread T1 "lädt?[2J" was created by thread T0 here:
  // CHECK-NEXT: #0 {{.*}} main {{.*}}.cpp:[[@LINE-10]]
}
