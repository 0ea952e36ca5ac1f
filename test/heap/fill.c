// The start of each new block is filled with a pattern, as far as the options say.
// RUN: %vptrsan_cc -g -O1 %s -o %t
// RUN: %t 190 4096
// RUN: env VPTRSAN_OPTIONS=guard=1 %t 190 4096
// RUN: env ASAN_OPTIONS=malloc_fill_byte=7:max_malloc_fill_size=20 %t 7 20
#include <stdlib.h>
#include <string.h>

static int byte;
static size_t limit;

static void require(unsigned char *volatile block, size_t from, size_t to, int expected) {
  for (size_t i = from; i < to; i++)
    if (block[i] != expected)
      abort();
}

static void require_filled(void *block, size_t from, size_t size) {
  require(block, from, size < limit ? size : limit, byte);
  free(block);
}

int main(int count, char **arguments) {
  byte = atoi(arguments[count - 2]);
  limit = (size_t)atoi(arguments[count - 1]);
  for (size_t size = 4; size < 3000000; size += size / 4 + 1) {
    require_filled(malloc(size), 0, size);
    require_filled(aligned_alloc(256, size), 0, size);
    unsigned char *block = calloc(size, 1);
    require(block, 0, size, 0);
    block = realloc(block, 2 * size);
    require(block, 0, size, 0);
    require_filled(block, size, 2 * size);
  }
}
