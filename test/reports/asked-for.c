// A program asks for a report on a range, and for a view of the heap.
// RUN: %vptrsan_cc -g %s -o %t && not %t 2>&1 | FileCheck %s
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

int main(void) {
  char *block = malloc(100000);
  __asan_print_accumulated_stats();
  // CHECK:      100000 byte(s) in 1 allocation(s) from:
  // CHECK-NEXT: #0 {{.*}} main {{.*}}asked-for.c:[[@LINE-3]]

  __asan_report_error(NULL, NULL, NULL, block + 99998, 1, 4);
  // CHECK:      ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK-NEXT: WRITE of size 4
  // CHECK:      #0 {{.*}} main {{.*}}asked-for.c:[[@LINE-3]]
}
