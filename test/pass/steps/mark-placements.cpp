// Storage loses its marks before an object is constructed there, but not when it is only allocated.
// RUN: %tagged_ir | %opt -S -passes=vptrsan-mark-placements | FileCheck %s
#include <new>

struct Monster {
  Monster();
  ~Monster();
  long health, mana;
};

// CHECK-LABEL: define {{.*}} @placed(
// CHECK: call i64 @__vptrsan_place(ptr {{.*}}, i64 16, i64 0)
// CHECK: call void @_ZN7MonsterC1Ev(
extern "C" void placed(void *slot) { new (slot) Monster; }

// CHECK-LABEL: define {{.*}} @created(
// CHECK: [[BLOCK:%.*]] = call {{.*}} @_Znwm(
// CHECK-NEXT: call void @__vptrsan_unmark_if_marked(ptr [[BLOCK]], i64 16)
extern "C" Monster *created() { return new Monster; }

// CHECK-LABEL: define {{.*}} @allocated(
// CHECK-NOT: @__vptrsan
// CHECK: ret ptr
extern "C" void *allocated() { return ::operator new(16); }
