// A call of a library's inline function is checked if the optimiser has left it a call.
// RUN: %vptrsan_cxx -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %vptrsan_cxx -O2 -S -emit-llvm %s -o - | %opt -S -passes=vptrsan-mark-remaining-calls | not grep if_marked
template <class T> struct Box {
  ~Box();
  [[gnu::noinline]] T called() { return value; }
  T inlined() { return value; }
  T value;
};
extern template struct Box<int>;

// CHECK-LABEL: define {{.*}} @call(
// CHECK:         call preserve_mostcc void @__vptrsan_check_call(
extern "C" int call(Box<int> *box) { return box->called(); }

// CHECK-LABEL: define {{.*}} @no_call(
// CHECK-NOT:     call preserve_mostcc void @__vptrsan_check_call(
// CHECK:         ret i32
extern "C" int no_call(Box<int> *box) { return box->inlined(); }
