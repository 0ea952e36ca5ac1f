// `vptrsan run` stops an overflow in a program that was never instrumented.
// RUN: %plain_cc -g %s -o %t && %status 1 %vptrsan run %t 2>&1 | FileCheck %s
#include <stdlib.h>

int main(void) {
  char *volatile block = malloc(32);
  block[32] = 1;
  // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK: #0 {{.*}} main {{.*}}run-overflow.c:[[@LINE-2]]
  free(block);
  return 0;
}
