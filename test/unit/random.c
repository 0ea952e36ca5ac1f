/* Seeded random numbers. */
#include "random.h"
#include <stdlib.h>

__attribute__((constructor)) static void seed(void) {
  const char *text = getenv("VPTRSAN_TEST_SEED");
  srand48(text ? strtol(text, NULL, 10) : 1);
}

size_t random_below(size_t limit) { return (size_t)(drand48() * (double)limit); }

size_t random_size(unsigned bits) { return random_below((size_t)2 << random_below(bits)); }
