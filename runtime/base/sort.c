/* base/sort.c: implements a Shell sort, which needs no extra memory. */
#include "base/sort.h"

static void swap(char *a, char *b, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const char byte = a[i];
    a[i] = b[i];
    b[i] = byte;
  }
}

void sort(void *items, size_t count, size_t size,
          bool (*comes_before)(const void *a, const void *b)) {
  char *const base = items;
  size_t gap = 1;
  while (gap < count / 3)
    gap = 3 * gap + 1;
  for (; gap; gap /= 3)
    for (size_t next = gap; next < count; next++)
      for (size_t at = next; at >= gap && comes_before(base + at * size, base + (at - gap) * size);
           at -= gap)
        swap(base + at * size, base + (at - gap) * size, size);
}
