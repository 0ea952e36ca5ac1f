// Of two threads that release one block at the same moment, exactly one gets a report.
// RUN: %vptrsan_cc -g -O1 -pthread %s -o %t
// DEFINE: %{run} = env VPTRSAN_OPTIONS=halt_on_error=0:symbolize=0:exitcode=0
// RUN: %{run} %t 32 free 2>&1 | FileCheck %s
// RUN: %{run} %t 32 realloc 2>&1 | FileCheck %s
// RUN: %{run} %t 100000 free 2>&1 | FileCheck %s
// RUN: %{run} %t 1000000 free 2>&1 | FileCheck %s
// RUN: %{run} %t 5000000 realloc 2>&1 | FileCheck %s
// RUN: %{run}:guard=1 %t 32 free 2>&1 | FileCheck %s
// RUN: %{run}:guard=1 %t 32 realloc 2>&1 | FileCheck %s
// CHECK: ERROR: VptrSanitizer: double-free
// CHECK: freed by
// CHECK: 200 of 200 blocks were freed once
#include <pthread.h>
#include <sanitizer/allocator_interface.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  ROUNDS = 200
};
static void *volatile block;
static atomic_int frees;
static pthread_barrier_t barrier;
static size_t size;
static bool reallocates;

static void on_malloc(const volatile void *pointer, size_t bytes) { (void)pointer, (void)bytes; }

// The hook runs inside free, so its pause lets the other thread in.
static void on_free(const volatile void *pointer) {
  if (pointer == block && ++frees) sched_yield();
}

static void *other(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    pthread_barrier_wait(&barrier);
    free(reallocates ? realloc(block, size + 1) : block); // NOLINT(clang-analyzer-unix.Malloc)
    pthread_barrier_wait(&barrier);
  }
  return unused;
}

int main(int argc, char **argv) {
  size = strtoul(argv[1], NULL, 10);
  reallocates = strcmp(argv[argc - 1], "realloc") == 0;
  __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_t thread;
  pthread_create(&thread, NULL, other, NULL);
  int once = 0;
  for (int round = 0; round < ROUNDS; round++) {
    block = malloc(size);
    frees = 0;
    pthread_barrier_wait(&barrier);
    free(block);
    pthread_barrier_wait(&barrier);
    once += frees == 1;
  }
  pthread_join(thread, NULL);
  fprintf(stderr, "%d of %d blocks were freed once\n", once, ROUNDS);
}
