// A checked call stays a call, even where link-time optimisation learns its size.
// RUN: %vptrsan_cc -g -O2 -flto %s -o %t
// RUN: not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cc -g -O2 -flto=thin %s -o %t
// RUN: not %t 2>&1 | FileCheck %s
#include <stdlib.h>
#include <string.h>

char *volatile block;

__attribute__((noinline)) void set_name(const char *name) {
  strcpy(block, name);
  // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK: in set_name {{.*}}expanded.c:[[@LINE-2]]
}

int main(void) {
  block = malloc(8);
  set_name("12345678");
}
