// The history of a local ends at the caller of the function that declares it. It goes on if the user has
// chosen a length, or has a suppression that might name an outer frame.
//
// RUN: %vptrsan_cxx -g -O1 %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SHORT
// RUN: not env VPTRSAN_OPTIONS=malloc_context_size=16 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,LONG
// RUN: echo 'use-after-destroy:elsewhere' > %t.supp
// RUN: not env VPTRSAN_OPTIONS=suppressions=%t.supp %t 2>&1 | FileCheck %s --check-prefixes=CHECK,LONG
//
// CHECK:      ERROR: VptrSanitizer: use-after-destroy
// CHECK:      was constructed by thread T0 here:
// CHECK:        in owner(
// CHECK-NEXT:   in caller(
// SHORT-EMPTY:
// LONG-NEXT:    in first_visit(
#include <optional>

struct Visitor {
  virtual ~Visitor() = default;
  virtual int visit() { return 0; }
};

Visitor *volatile kept;
volatile int sink;

__attribute__((noinline)) void owner() {
  std::optional<Visitor> local;
  kept = &local.emplace();
  local.reset();
  sink = kept->visit();
}

__attribute__((noinline)) void caller() {
  owner();
  sink = 1;
}

__attribute__((noinline)) void first_visit() {
  caller();
  sink = 2;
}

// The runtime learns the extent of a thread's stack from the first events on it.
__attribute__((noinline)) void warm_up(int depth) {
  delete (kept = new Visitor);
  if (depth) warm_up(depth - 1);
  sink = depth;
}

int main() {
  warm_up(1000);
  first_visit();
}
