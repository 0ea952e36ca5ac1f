// A block must be released by the function that matches its allocator, however that function is called.
// RUN: %vptrsan_cxx -g -O0 -fsized-deallocation %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -fsized-deallocation %s -o %t && %t | FileCheck %s
#include "../support/cases.h"

static void *make(int by_new) { return kept = by_new ? new int : malloc(sizeof(int)); }

CASE(by_realloc) { free(kept = realloc(make(wrong), 8)); }
// CHECK-LABEL: case by_realloc:
// CHECK: ERROR: VptrSanitizer: alloc-dealloc-mismatch

CASE(by_pointer) {
  void (*volatile release)(void *) = free;
  release(make(wrong));
}
// CHECK-LABEL: case by_pointer:
// CHECK: ERROR: VptrSanitizer: alloc-dealloc-mismatch

// For ::delete, clang passes the static class's size, and packing can make a base the larger.
struct Base {
  virtual ~Base() = default;
  char first = 0;
};
#pragma pack(push, 1)
struct Packed : Base {
  char second = 0;
};
#pragma pack(pop)
VALID(packed) {
  static_assert(sizeof(Packed) < sizeof(Base));
  Base *volatile base = new Packed;
  ::delete base;
}
