// A getter whose result is only compared with a variable is called as a copy that has no path.
// RUN: %tagged_ir > %t.ll
// RUN: %opt -S -passes=vptrsan-prepare,vptrsan-name-members,vptrsan-excuse-getters %t.ll \
// RUN:   | FileCheck %s
struct Monster {
  int serial;
  int get() const;
};

// CHECK-LABEL: define {{.*}} @_ZNK7Monster3getEv(
// CHECK: load i32, ptr %serial, {{.*}} !alias.scope
int Monster::get() const { return serial; }

// CHECK-LABEL: define {{.*}} @with_constant(
// CHECK: call {{.*}} @_ZNK7Monster3getEv(
extern "C" bool with_constant(Monster *monster) { return monster->get() == 7; }

// CHECK-LABEL: define {{.*}} @with_variable(
// CHECK: call {{.*}} [[COPY:@_ZNK7Monster3getEv\.[0-9]+]](
extern "C" bool with_variable(Monster *monster, int serial) { return monster->get() == serial; }

// CHECK: define internal {{.*}} [[COPY]](
// CHECK: load i32, ptr %serial, align 4{{$}}
