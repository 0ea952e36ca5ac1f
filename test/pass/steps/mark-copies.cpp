// The runtime is told of a copy only if its destination has the type of a polymorphic class.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-prepare,vptrsan-mark-copies | FileCheck %s
#include <string.h>

struct Task {
  virtual void run();
};

// CHECK-LABEL: define {{.*}} @typed(
// CHECK: call void @__vptrsan_copy_over_object(ptr [[TO:%.*]], ptr [[FROM:%.*]], i64 24)
// CHECK-NEXT: call void @llvm.memcpy{{.*}} [[TO]], {{.*}} [[FROM]], i64 24,
extern "C" void typed(Task *to, const Task *from) { memcpy(to, from, 24); }

// CHECK-LABEL: define {{.*}} @untyped(
// CHECK-NOT: @__vptrsan
// CHECK: ret void
extern "C" void untyped(void *to, const Task *from) { memcpy(to, from, 24); }
