// A call that constructs, destroys or deletes an object cannot become a tail call. Others still can.
// RUN: %tagged_ir | %opt -S -passes=vptrsan-keep-event-callers | FileCheck %s
struct Task {
  Task();
  ~Task();
  virtual void run();
  static void operator delete(void *);
};
void work();

// CHECK-LABEL: define {{.*}} @events(
// CHECK: {{^}}  call void @_Z4workv(
// CHECK: notail call void @_ZN4TaskdlEPv(
// CHECK: notail call void @_ZN4TaskC1Ev(
// CHECK: notail call void @_ZN4TaskD1Ev(
extern "C" void events(void *block) {
  work();
  Task::operator delete(block);
  const Task task;
}
