// A generation begins at a placement whose result is used, and a cast to void * drops it.
// RUN: %tagged_ir -fvptrsan-check=recycled | %opt -S -vptrsan-check-recycled -passes=vptrsan-mark-generations | FileCheck %s
#include <new>

struct Monster {
  long health;
};

// CHECK-LABEL: define {{.*}} @placed(
// CHECK: call ptr @__vptrsan_generation_event.b(ptr {{.*}}, ptr @__vptrsan_class.
extern "C" Monster *placed(void *slot) { return new (slot) Monster; }

// CHECK-LABEL: define {{.*}} @rebuilt(
// CHECK-NOT: event.b
// CHECK: call void @__vptrsan_generation_event.e(ptr
extern "C" void rebuilt(void *slot) { new (slot) Monster; }

// CHECK-LABEL: define {{.*}} @released(
// CHECK: call void @__vptrsan_generation_event.d(ptr {{.*}}, ptr @__vptrsan_path.
// CHECK: call ptr @__vptrsan_generation_event.c(ptr
extern "C" void *released(Monster *monster) {
  monster->~Monster();
  return monster;
}
