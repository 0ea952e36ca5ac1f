// With halt_on_error=0, threads share one report of a bug, and a forked child's status counts only its own reports.
// RUN: %vptrsan_cc -g %s -o %t -pthread
// RUN: %status 1 env VPTRSAN_OPTIONS=halt_on_error=0 %t 2>&1 | FileCheck %s --implicit-check-not=ERROR
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  THREADS = 4
};
static pthread_barrier_t start;
static char *block;

static void overflow(void) { block[4] = 0; }

static void *work(void *unused) {
  pthread_barrier_wait(&start);
  overflow();
  return unused;
}

static void run_child(int has_bug) {
  int status;
  if (fork() == 0) {
    if (has_bug) overflow();
    exit(0);
  }
  wait(&status);
  fprintf(stderr, "child: %d\n", WEXITSTATUS(status));
}

int main(void) {
  pthread_t threads[THREADS];
  block = malloc(4);
  pthread_barrier_init(&start, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  run_child(0); // CHECK: child: 0
  run_child(1); // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK: child: 1
}
