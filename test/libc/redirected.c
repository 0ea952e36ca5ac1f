// libc's headers send some calls to other names, which depend on its version and on the standard.
// RUN: %vptrsan_cc -g -std=c11 %s -o %t && env VPTRSAN_OPTIONS=halt_on_error=0 not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cc -g -std=c23 -D_GNU_SOURCE %s -o %t && env VPTRSAN_OPTIONS=halt_on_error=0 not %t 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  char *volatile text = malloc(4);
  sscanf("1234", "%s", text);
  // CHECK: SUMMARY: {{.*}} heap-buffer-overflow {{.*}}.c:[[@LINE-1]]
  const long number = strtol(text, NULL, 10);
  // CHECK: SUMMARY: {{.*}} heap-buffer-overflow {{.*}}.c:[[@LINE-1]]
  free(text);
  return number != 1234;
}
