// mlockall locks the heap too, or fails. Either way, the heap and the leak check keep working.
// RUN: %vptrsan_cc -g %s -o %t && not %t 2>&1 | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=guard=1 not %t 2>&1 | FileCheck %s
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void *volatile kept;

// The kernel refuses to drop a locked page.
static int is_locked(void *page) { return madvise(page, 4096, MADV_DONTNEED) != 0; }

int main(void) {
  void *before = aligned_alloc(4096, 4096);
  const int has_locked = mlockall(MCL_CURRENT | MCL_FUTURE) == 0;
  if (!has_locked && errno != ENOMEM && errno != EPERM) abort();
  for (int i = 0; i < 20; i++) {
    void *after = aligned_alloc(4096, 8 << 20);
    memset(after, 1, 8 << 20);
    if (is_locked(before) != has_locked || is_locked(after) != has_locked) abort();
    free(after);
  }
  free(before);
  kept = malloc(77);
  kept = NULL;
}
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).
