// A class that insists on being a local measures its distance from one, wherever it has moved to.
// RUN: %vptrsan_cxx -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -O2 %s -o %t && %t
#include "Inputs/cases.h"
#include <cstddef>

struct Scope {
  __attribute__((noinline)) Scope() {
    char here;
    const ptrdiff_t distance = reinterpret_cast<char *>(this) - &here;
    is_local = distance > 0 && distance < 4096;
    kept = this;
  }
  bool is_local;
  char name[200];
};

__attribute__((noinline)) static bool is_near(const void *pointer) {
  return static_cast<size_t>(static_cast<const char *>(pointer) - static_cast<char *>(__builtin_frame_address(0))) < 4096;
}

__attribute__((noinline)) static void enter() {
  const Scope scope;
  REQUIRE(scope.is_local && is_near(scope.name + 199));
}

CASE(on_the_stack) {
  const Scope *on_the_heap = new Scope;
  REQUIRE(!on_the_heap->is_local && !is_near(on_the_heap));
  delete on_the_heap;
  enter();
  if (wrong) peek(kept);
}
