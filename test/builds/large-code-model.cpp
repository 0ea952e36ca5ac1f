// A slow path must preserve every register, so the large code model must not call it through lazy binding.
// RUN: %vptrsan_cxx -O2 -mcmodel=large -fno-pie -no-pie %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// RUN: llvm-readelf --relocations %t | FileCheck %s --check-prefix=EAGER
// RUN: %vptrsan_cxx -O2 -mcmodel=large -flto -fuse-ld=lld -fno-pie -no-pie %s -o %t && %t
// RUN: llvm-readelf --relocations %t | FileCheck %s --check-prefix=EAGER
// RUN: %vptrsan_cxx -O0 -mcmodel=large %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// RUN: llvm-readelf --relocations %t | FileCheck %s --check-prefix=EAGER
// RUN: %vptrsan_cxx -O2 -mcmodel=large -DGIGABYTES %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// EAGER: R_X86_64_64 {{.*}} __vptrsan_check_object
// EAGER-NOT: JUMP_SLOT {{.*}} __vptrsan_check_object

#ifdef GIGABYTES
char untouched[3L << 30];
#endif

struct Task {
  virtual int run() { return 0; }
};

int main(int argc, char **) {
  Task *volatile task = new Task;
  const int result = task->run();
  delete task;
  return argc > 1 ? task->run() : result;
}
