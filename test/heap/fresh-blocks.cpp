// The optimiser sees the whole life of these blocks, and must not fold their errors away.
// RUN: %vptrsan_cxx -g -O1 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O3 -fno-exceptions %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <new>
#include <vector>

CASE(array) {
  int *block = new int[10];
  block[9] = 1;
  sink = wrong ? block[10] : block[9];
  delete[] block;
}
// CHECK-LABEL: case array:
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow {{.*}}fresh-blocks.cpp

CASE(before_nothrow) {
  int *block = new (std::nothrow) int[4];
  sink = block[-wrong];
  delete[] block;
}
// CHECK-LABEL: case before_nothrow:
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-{{.*}}fresh-blocks.cpp:[[@LINE-4]]

CASE(one_turn_too_many) {
  if (!wrong)
    return;
  const std::vector<int> numbers{1, 2, 3};
  for (size_t i = 0; i <= numbers.size(); i++)
    sink = numbers[i];
}
// CHECK-LABEL: case one_turn_too_many:
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow {{.*}}fresh-blocks.cpp:[[@LINE-3]]

CASE(from_malloc) {
  int *block = static_cast<int *>(malloc(40));
  sink = block[9 + wrong];
  free(block);
}
// CHECK-LABEL: case from_malloc:
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow {{.*}}fresh-blocks.cpp:[[@LINE-4]]

CASE(from_calloc) {
  int *block = static_cast<int *>(calloc(10, 4));
  sink = block[9 + wrong];
  free(block);
}
// CHECK-LABEL: case from_calloc:
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow {{.*}}fresh-blocks.cpp:[[@LINE-4]]

CASE(freed_twice) {
  void *block = malloc(40);
  free(block);
  if (wrong)
    free(block);
}
// CHECK-LABEL: case freed_twice:
// CHECK: SUMMARY: VptrSanitizer: double-free {{.*}}fresh-blocks.cpp:[[@LINE-3]]

CASE(never_read) {
  int *block = static_cast<int *>(malloc(40));
  block[9 + wrong] = 1;
  free(block);
}
// CHECK-LABEL: case never_read:
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow {{.*}}fresh-blocks.cpp:[[@LINE-4]]
