// The runtime is told around the calls that change a container's size, and around no others.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-watch-containers | FileCheck %s
#include <vector>

// CHECK-LABEL: define {{.*}} @change(
// CHECK: call void @__vptrsan_open_container(ptr [[V:%.*]], i64 16)
// CHECK-NEXT: resize
// CHECK-NEXT: call void @__vptrsan_close_container(ptr [[V]], i64 16)
// CHECK: call i64 @__vptrsan_extend_container(
// CHECK-NEXT: push_back
// CHECK: call void @__vptrsan_close_container(
// CHECK-NOT: vptrsan_
// CHECK: ret void
extern "C" void change(std::vector<int> &v, const int &item) {
  v.resize(3);
  v.push_back(item);
  v[0] = v.back();
}
