// While one thread reports, no other runs past the same fault or ends the process with status 0.
// RUN: %vptrsan_cc -g %s -o %t -pthread
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=ERROR --implicit-check-not="ran past"
// RUN: %status 1 %t fault %{check}
// RUN: %status 1 %t exit %{check}
// RUN: %status 1 %t _exit %{check}
// RUN: %status 1 %t quick_exit %{check}
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: SUMMARY
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *volatile block;
static sem_t reporting;

// It is called under the report lock, and gives the main thread time to do harm.
void __asan_on_error(void) {
  sem_post(&reporting);
  usleep(200000);
}

static void bug(void) { block[0] = 1; }

static void *first(void *unused) {
  bug();
  return unused;
}

int main(int count, char **arguments) {
  pthread_t thread;
  sem_init(&reporting, 0, 0);
  block = malloc(8);
  free(block);
  pthread_create(&thread, NULL, first, NULL);
  sem_wait(&reporting);
  if (!strcmp(arguments[1], "exit")) exit(0);
  if (!strcmp(arguments[1], "_exit")) _exit(0);
  if (!strcmp(arguments[1], "quick_exit")) quick_exit(0);
  bug();
  fputs("ran past the fault\n", stderr);
}
