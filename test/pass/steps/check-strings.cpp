// A string is checked before it is read and after it is written. A limit that fits needs no check.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-prepare,vptrsan-mark-indices,vptrsan-check-strings | FileCheck %s
#include <string.h>
struct Account {
  char name[8], title[8];
  int id;
};

// CHECK-LABEL: define {{.*}} @copy(
// CHECK: call void @__vptrsan_check_string(
// CHECK-NEXT: call ptr @strcpy(
// CHECK: call void @__vptrsan_check_string(
extern "C" void copy(Account *a) { strcpy(a->name, a->title); }

// CHECK-LABEL: define {{.*}} @bounded(
// CHECK-NOT: vptrsan_
// CHECK: ret void
extern "C" void bounded(Account *a, const char *s) { strncpy(a->name, s, sizeof a->name); }
