// Only a new[] that has a cookie guards one, and a delete[] reads it without the usual check.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-prepare,vptrsan-guard-cookies | FileCheck %s
struct Counted {
  ~Counted();
};

// CHECK-LABEL: define {{.*}} @make(
// CHECK: store i64 3, ptr [[BLOCK:%.*]], align
// CHECK-NEXT: call void @__vptrsan_guard_cookie(ptr [[BLOCK]])
extern "C" Counted *make() { return new Counted[3]; }

// CHECK-LABEL: define {{.*}} @plain(
// CHECK-NOT: vptrsan_
// CHECK: ret ptr
extern "C" long *plain(long n) { return new long[2]{n, n}; }

// CHECK-LABEL: define {{.*}} @release(
// CHECK: call void @__vptrsan_check_cookie(ptr [[COOKIE:%.*]])
// CHECK-NEXT: load volatile i64, ptr [[COOKIE]]
extern "C" void release(Counted *array) { delete[] array; }
