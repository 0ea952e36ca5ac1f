// usage: malloc_time THREADS LIVE
// Each thread keeps LIVE small blocks, and replaces them at random. Prints the CPU time of a pair.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 10000000, MAX_THREADS = 64 };
static size_t live;

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void replace(void **blocks, uint64_t *random) {
  *random = *random * 6364136223846793005U + 1;
  void **place = &blocks[(*random >> 32) * live >> 32];
  free(*place);
  *place = malloc(16 + (*random >> 26) % 64);
}

static void *churn(void *seconds) {
  void **blocks = calloc(live, sizeof *blocks);
  uint64_t random = 1;
  for (size_t i = 0; i < live; i++)
    blocks[i] = malloc(16 + i % 64);
  for (long i = 0; i < PAIRS / 2; i++) // This warm-up fills the quarantine, if there is one.
    replace(blocks, &random);
  const double start = thread_seconds();
  for (long i = 0; i < PAIRS; i++)
    replace(blocks, &random);
  *(double *)seconds = thread_seconds() - start;
  for (size_t i = 0; i < live; i++)
    free(blocks[i]);
  free(blocks);
  return NULL;
}

int main(int argc, char **argv) {
  const int threads = argc == 3 ? atoi(argv[1]) : 0;
  if (threads < 1 || threads > MAX_THREADS || !(live = strtoul(argv[2], NULL, 10)))
    return fputs("usage: malloc_time THREADS LIVE\n", stderr), 2;
  pthread_t ids[MAX_THREADS];
  double seconds[MAX_THREADS], total = 0;
  for (int i = 0; i < threads; i++)
    pthread_create(&ids[i], NULL, churn, &seconds[i]);
  for (int i = 0; i < threads; i++) {
    pthread_join(ids[i], NULL);
    total += seconds[i];
  }
  printf("%d x %zu live blocks: %.1f ns a pair\n", threads, live, total / threads / PAIRS * 1e9);
}
