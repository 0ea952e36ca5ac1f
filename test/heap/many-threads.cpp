// Threads that seldom allocate share their caches, so the heap does not grow by a slab for each size in each
// thread. Their blocks are checked like any other.
//
// RUN: %vptrsan_cxx -g -O1 -pthread %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <pthread.h>
#include <sanitizer/allocator_interface.h>
#include <thread>
#include <vector>

// CHECK-LABEL: case last_of_many_threads:
// CHECK: heap-use-after-free
// CHECK: freed by thread T600
CASE(last_of_many_threads) {
  constexpr unsigned THREADS = 600, SIZES = 15;
  constexpr size_t SLAB_BYTES = 1 << 16;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, THREADS + 1);
  std::vector<std::thread> threads;
  for (unsigned number = 1; number <= THREADS; number++)
    threads.emplace_back([&, number] {
      for (size_t size = 1; size <= SIZES; size++) {
        void *volatile block = std::malloc(size * 16);
        std::free(block);
        if (number == THREADS) kept = block;
      }
      pthread_barrier_wait(&barrier);
    });
  pthread_barrier_wait(&barrier);
  for (std::thread &thread : threads) thread.join();
  REQUIRE(__sanitizer_get_heap_size() < SLAB_BYTES * SIZES * THREADS / 4);
  if (wrong) peek(kept);
}
