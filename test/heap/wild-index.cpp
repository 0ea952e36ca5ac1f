// An index that jumps over every redzone, into heap memory that was never allocated, is still reported.
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
#include "../support/cases.h"

static void index_after(int blocks, size_t size, long distance) {
  for (int i = 0; i < blocks; i++) kept = malloc(size);
  peek(kept, distance);
  _exit(0);
}

// The heap opens a huge page at a time once it has grown.
CASE(opened) { index_after(32 * 1024 + 2048, 40, wrong * 400000L); }
// CHECK-LABEL: case opened:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow

CASE(small) { index_after(1, 8, wrong * 4000000L); }
// CHECK-LABEL: case small:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow

CASE(medium) { index_after(1, 20000, wrong * 40000000L); }
// CHECK-LABEL: case medium:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
