// Threads that fault at once give one whole report, even if the main thread exits meanwhile.
// RUN: %vptrsan_cc -g %s -o %t -pthread
// RUN: %status 1 %t 2>&1 | FileCheck %s --implicit-check-not=ERROR --implicit-check-not=SUMMARY
// RUN: %status 1 env VPTRSAN_OPTIONS=guard=1 %t 2>&1 | FileCheck %s --implicit-check-not=ERROR --implicit-check-not=SUMMARY
// RUN: rm -f %t.json && %status 1 env VPTRSAN_OPTIONS=json_path=%t.json:detect_leaks=0 %t exit && count 1 < %t.json
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
// CHECK: allocated by thread
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  THREADS = 8
};
static pthread_barrier_t start;

// The compiler's checks miss this store, so with guard=1 half of the threads get a signal instead.
static void store_unseen(char *address) { __asm__ volatile("movb $0, (%0)" : : "r"(address)); }

static void *work(void *is_odd) {
  char *block = malloc(16);
  pthread_barrier_wait(&start);
  if (is_odd) store_unseen(block + 16);
  block[16] = 0;
  return block;
}

int main(int count, char **arguments) {
  int report[2];
  if (count > 1 && (pipe(report) != 0 || dup2(report[1], STDERR_FILENO) < 0)) return 2;
  pthread_t thread;
  pthread_barrier_init(&start, NULL, THREADS);
  for (long i = 0; i < THREADS; i++) pthread_create(&thread, NULL, work, (void *)(i % 2));
  char first;
  if (count > 1) return read(report[0], &first, 1) != 1; // The report has begun.
  pthread_join(thread, NULL);
}
