/* Times one leak check of N live blocks, which are linked in a random order. */
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static struct node {
  struct node *children[2];
  long payload[2];
} *volatile root;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
  const size_t wanted = count > 1 ? strtoul(arguments[1], NULL, 10) : 1;
  struct node **nodes = calloc(wanted, sizeof *nodes);
  for (size_t i = 0; i < wanted; i++) {
    const size_t other = (size_t)random() % (i + 1);
    nodes[i] = nodes[other];
    nodes[other] = calloc(1, sizeof **nodes);
  }
  for (size_t i = 1; i < wanted; i++)
    nodes[(i - 1) / 2]->children[i % 2] = nodes[i];
  root = nodes[0];
  free(nodes);
  const double start = now();
  const int has_leaks = __lsan_do_recoverable_leak_check();
  printf("%zu blocks: %.3f s\n", wanted, now() - start);
  fflush(stdout);
  _exit(has_leaks);
}
