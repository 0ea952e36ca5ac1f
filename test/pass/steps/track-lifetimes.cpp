// Constructors and destructors of polymorphic classes get markers. Those of other classes get none.
// RUN: %tagged_ir | %opt -S -passes=vptrsan-track-lifetimes \
// RUN:   | FileCheck %s --implicit-check-not='call i64 @__vptrsan'
struct Task {
  Task();
  virtual ~Task();
};
struct Timer : Task {
  Timer();
  ~Timer() override;
};
struct Plain {
  Plain();
};
void work();

// CHECK-LABEL: define {{.*}} @_ZN4TaskC2Ev(
// CHECK: store ptr {{.*}}@_ZTV4Task
// CHECK-NEXT: call i64 @__vptrsan_construct({{.*}}@_ZTV4Task{{.*}}, ptr @__vptrsan_class.
Task::Task() = default;

// CHECK-LABEL: define {{.*}} @_ZN5TimerC2Ev(
// CHECK: store ptr {{.*}}@_ZTV5Timer
// CHECK-NEXT: call i64 @__vptrsan_construct_more({{.*}}@_ZTV5Timer
Timer::Timer() = default;

// CHECK-LABEL: define {{.*}} @_ZN5PlainC2Ev(
Plain::Plain() = default;

// CHECK-LABEL: define {{.*}} @_ZN4TaskD2Ev(
// CHECK: call i64 @__vptrsan_destroy_begin(
// CHECK: @_Z4workv(
// CHECK: call i64 @__vptrsan_destroy_end(ptr %this, i64 8,
// CHECK-NEXT: ret void
// CHECK-LABEL: define {{.*}} @_ZN4TaskD0Ev(
Task::~Task() { work(); }
