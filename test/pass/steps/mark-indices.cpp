// An index is checked where its element is used, unless it is a constant inside the array.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-prepare,vptrsan-mark-indices | FileCheck %s
struct Player {
  int ammo[4];
  int health;
};

// CHECK-LABEL: define {{.*}} @used(
// CHECK: [[INSIDE:%.*]] = icmp ult i64 {{%.*}}, 4
// CHECK-NEXT: call void @__vptrsan_check_index(i1 [[INSIDE]],
// CHECK-NEXT: store i32 1
extern "C" void used(Player *p, int i) { p->ammo[i] = 1; }

// CHECK-LABEL: define {{.*}} @harmless(
// CHECK-NOT: vptrsan_
// CHECK: ret ptr
extern "C" int *harmless(Player *p, int i) { return p->ammo[3] ? &p->ammo[i] : nullptr; }
