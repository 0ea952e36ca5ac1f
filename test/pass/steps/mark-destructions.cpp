// An explicit destructor call marks its object. A plain delete needs no mark, as it frees the block.
// RUN: %tagged_ir | %opt -S -passes=vptrsan-prepare,vptrsan-mark-destructions | FileCheck %s
struct Monster {
  ~Monster();
  long health;
};

// CHECK-LABEL: define {{.*}} @destroyed(
// CHECK: call void @_ZN7MonsterD1Ev(
// CHECK-NEXT: call i64 @__vptrsan_mark_destroyed(ptr {{.*}}, ptr @__vptrsan_class.
extern "C" void destroyed(Monster *monster) { monster->~Monster(); }

// CHECK-LABEL: define {{.*}} @deleted(
// CHECK-NOT: @__vptrsan_mark_destroyed
// CHECK: ret void
extern "C" void deleted(Monster *monster) { delete monster; }

struct Cave {
  ~Cave();
  Monster last, owner;
};

// A member is marked from its own destruction to the end of its holder's, if code runs in between.
// CHECK-LABEL: define {{.*}} @_ZN4CaveD2Ev(
// CHECK: call void @_ZN7MonsterD1Ev(
// CHECK-NEXT: call i64 @__vptrsan_mark_destroyed(ptr %owner, {{.*}}, i32 8, i64 0)
// CHECK-NEXT: %last{{.*}} = getelementptr
// CHECK-NEXT: call void @_ZN7MonsterD1Ev(
// CHECK-NOT: @__vptrsan_mark_destroyed
// CHECK: call void @__vptrsan_unmark_if_marked({{.*}}, i64 8)
// CHECK-NEXT: ret void
Cave::~Cave() { last.health = 0; }
