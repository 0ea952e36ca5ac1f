// An object is marked before its class's operator delete gets it, and the mark is closed afterwards.
// RUN: %tagged_ir | %opt -S -passes=vptrsan-prepare,vptrsan-mark-deletions | FileCheck %s
struct Pooled {
  ~Pooled();
  static void operator delete(void *);
  long health;
};
struct Plain {
  ~Plain();
  long health;
};

// CHECK-LABEL: define {{.*}} @pooled(
// CHECK: call i64 @__vptrsan_mark_destroyed(ptr [[OBJECT:%.*]], ptr @__vptrsan_class{{.*}}, i32 6,
// CHECK-NEXT: call void @_ZN6PooleddlEPv(ptr {{.*}}[[OBJECT]])
// CHECK-NEXT: call void @__vptrsan_amend_mark(ptr [[OBJECT]], i32 0)
extern "C" void pooled(Pooled *object) { delete object; }

// CHECK-LABEL: define {{.*}} @plain(
// CHECK-NOT: @__vptrsan_mark_destroyed
// CHECK: ret void
extern "C" void plain(Plain *object) { delete object; }
