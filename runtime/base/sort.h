/* base/sort.h: sorts in place. qsort would call malloc. */
#pragma once
#include "base/compiler.h"

void sort(void *items, size_t count, size_t size,
          bool (*comes_before)(const void *a, const void *b));
