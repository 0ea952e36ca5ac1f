// A fault in the report path ends the process at once, and the first report is not lost.
// RUN: %vptrsan_cc -g %s -o %t
// RUN: %status 1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SECOND
// RUN: %status 1 env CRASH_FIRST=1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SECOND
// RUN: %status 1 env DOUBLE_FREE=1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SECOND
// RUN: %status 1 env HARMLESS=1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,TRACE --implicit-check-not=second
// CHECK: SUMMARY: VptrSanitizer: {{.*}} in main
// SECOND-NEXT: a second fault struck while the first was being reported
// TRACE-NEXT: #0 {{.*}} in __asan_on_error
#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>

static char *block;

void __asan_on_error(void) {
  if (getenv("HARMLESS")) return __sanitizer_print_stack_trace();
  if (getenv("DOUBLE_FREE")) return free(block);
  *(volatile int *)NULL = 1;
}

int main(void) {
  block = malloc(4);
  free(block);
  if (getenv("CRASH_FIRST")) block = NULL;
  block[0] = 1;
}
