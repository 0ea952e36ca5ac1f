// The table of instrumented functions reads whole under every linker, whatever each file adds to it.
// The check of containers depends on it.
// RUN: %vptrsan_cxx -c -DONE %s -o %t.one.o && %vptrsan_cxx -c -DTWO %s -o %t.two.o
// RUN: %vptrsan_cxx -c %s -o %t.main.o
// RUN: %vptrsan_cxx -fuse-ld=bfd %t.one.o %t.two.o %t.main.o -o %t && not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -fuse-ld=gold %t.one.o %t.main.o -o %t && not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -fuse-ld=gold %t.two.o %t.main.o -o %t && not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -fuse-ld=lld %t.one.o %t.two.o %t.main.o -o %t && not %t 2>&1 | FileCheck %s
// CHECK: ERROR: VptrSanitizer: container-overflow
#if defined(ONE)
int first() { return 1; }
#elif defined(TWO)
int second() { return 2; }
int third() { return 3; }
#else
#include <vector>

int main() {
  std::vector<long> items(4);
  items.pop_back();
  return static_cast<int>(items[3]);
}
#endif
