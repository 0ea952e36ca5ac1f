// An access to a member gets a path, and a call of a member function in another file gets a marker.
// RUN: %tagged_ir | %opt -S -passes=vptrsan-prepare,vptrsan-name-members | FileCheck %s
struct Monster {
  int health, serial;
  void elsewhere();
  void here() { health = 0; }
};

// CHECK-LABEL: define {{.*}} @member(
// CHECK: load i32, ptr %health, {{.*}} !alias.scope
extern "C" int member(Monster *monster) { return monster->health; }

// CHECK-LABEL: define {{.*}} @no_member(
// CHECK-NOT: !alias.scope
extern "C" int no_member(const int *number) { return *number; }

// A handle may compare a stale object's serial number on purpose.
// CHECK-LABEL: define {{.*}} @compared(
// CHECK-NOT: !alias.scope
extern "C" bool compared(Monster *monster, int serial) { return monster->serial == serial; }

// CHECK-LABEL: define {{.*}} @calls(
// CHECK: call void @__vptrsan_check_call_if_marked({{.*}} @__vptrsan_path.{{.*}}, i64 8)
// CHECK-NEXT: call void @_ZN7Monster9elsewhereEv(
// CHECK-NOT: @__vptrsan_check_call
// CHECK: call void @_ZN7Monster4hereEv(
extern "C" void calls(Monster *monster) {
  monster->elsewhere();
  monster->here();
}
