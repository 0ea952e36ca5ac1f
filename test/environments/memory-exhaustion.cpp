// A request that cannot be met fails as the language says, or is reported if the options say so.
// RUN: %vptrsan_cxx -g %s -o %t
// RUN: %t 1000000000000000 2>&1 | FileCheck %s --implicit-check-not=Sanitizer
// RUN: env VPTRSAN_OPTIONS=max_allocation_size_mb=1 %t 2000000 2>&1 | FileCheck %s --implicit-check-not=Sanitizer
// CHECK: malloc: null, ENOMEM
// CHECK: new: bad_alloc
// RUN: %t 2000000 | FileCheck %s --check-prefix=MET
// MET: malloc: block
// MET: new: block
// RUN: %status 1 env VPTRSAN_OPTIONS=allocator_may_return_null=0 %t 1000000000000000 2>&1 | FileCheck %s --check-prefix=REPORT
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>

int main(int, char **arguments) {
  const size_t size = std::strtoull(arguments[1], nullptr, 10);
  void *block = std::malloc(size);
  // REPORT: A request for 1000000000000000 bytes is more than the machine has
  // REPORT: SUMMARY: VptrSanitizer: out-of-memory {{.*}}.cpp:[[@LINE-2]]
  std::printf("malloc: %s%s\n", block ? "block" : "null", !block && errno == ENOMEM ? ", ENOMEM" : "");
  std::free(block);
  try {
    delete[] new char[size];
    std::puts("new: block");
  } catch (const std::bad_alloc &) {
    std::puts("new: bad_alloc");
  }
}
