// Only a dynamic initializer is announced, and the clang plugin's annotations are removed.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-announce-initializers | FileCheck %s --implicit-check-not=llvm.global.annotations --implicit-check-not='call void @__vptrsan'
struct Counter {
  Counter();
  long count;
};
int constant = 3;
Counter dynamic;
// CHECK: call void @__vptrsan_begin_initializer(ptr @dynamic, i64 8,
// CHECK-NEXT: call void @_ZN7CounterC1Ev
// CHECK-NEXT: call void @__vptrsan_end_initializer()
