// Uses a thread, a local and the heap, and prints "finished". With an argument, it then has a bug.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *work(void *format) {
  char local[16];
  char *large = calloc(1, 1 << 22);
  snprintf(local, sizeof local, format, large[0]);
  free(large);
  return format;
}

int main(int count, char **arguments) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, work, "%d") != 0) return 2;
  pthread_join(thread, NULL);
  char *block = malloc(12);
  if (count > 1) block[12] = 0;
  free(block);
  return puts("finished") < 0;
}
