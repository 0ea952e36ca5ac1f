/* Runs a function on several threads at once. cmocka's assertions work only on the main thread. */
#pragma once
#include "unit.h"
#include <pthread.h>

enum {
  THREADS = 4
};

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

static pthread_barrier_t all_started;
static void (*thread_body)(size_t index);

static void *run_body(void *index) {
  pthread_barrier_wait(&all_started);
  thread_body((size_t)index);
  return NULL;
}

static inline void run_together(void (*body)(size_t index)) {
  pthread_t threads[THREADS];
  thread_body = body;
  pthread_barrier_init(&all_started, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) assert_int_equal(pthread_create(&threads[i], NULL, run_body, (void *)i), 0);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&all_started);
}
