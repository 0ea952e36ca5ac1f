// Orderings and subtractions of pointers are checked, and tests for equality are not.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-prepare,vptrsan-check-pointer-pairs -vptrsan-check-pointer-pairs | FileCheck %s
// CHECK-LABEL: define {{.*}} @pairs(
// CHECK-COUNT-2: call void @__vptrsan_check_pointer_pair(
// CHECK-NOT: call
// CHECK: ret i64
extern "C" long pairs(char *a, char *b) { return (a < b) + (a - b) + (a == b); }
