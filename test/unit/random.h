/* Seeded random numbers. The seed is VPTRSAN_TEST_SEED, or else 1. */
#pragma once
#include <stddef.h>

/* `limit` is not 0. */
size_t random_below(size_t limit);
/* Less than 2 to the power of `bits`, with each magnitude equally likely. */
size_t random_size(unsigned bits);
