/* base/sort.h: sorts an array in place. The runtime cannot use qsort, which calls malloc. */
#pragma once
#include "base/compiler.h"

/* Sorts `count` items of `size` bytes each. Equal items may change their order. */
void sort(void *items, size_t count, size_t size,
          bool (*comes_before)(const void *a, const void *b));
