// Classes that lie a multiple of 13 levels apart want the same entry of the type-check cache. Each still
// gets its own answer.
//
// RUN: %vptrsan_cxx -g -O0 -w %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -w %s -o %t && %t | FileCheck %s
#include "../support/cases.h"

template <int N> struct Level;
template <> struct Level<0> {
  virtual ~Level() = default;
  virtual int own(Level *) { return 0; }
};
template <int N> struct Level : Level<N - 1> {
  virtual int own(Level *) { return N; }
};

template <int N> __attribute__((noinline)) int call_as(void *object) {
  auto *volatile typed = static_cast<Level<N> *>(object);
  return typed->own(typed);
}

template <int... N> void call_in_turn(void *object) {
  for (int round = 0; round < 3; round++) REQUIRE(((call_as<N>(object) == N) && ...));
}

// CHECK-LABEL: case one_level_too_deep:
// CHECK: type-confusion
CASE(one_level_too_deep) {
  Level<26> object;
  call_in_turn<0, 13, 26>(&object);
  if (wrong) call_as<39>(&object);
}

VALID(more_classes_than_spare_entries) {
  Level<91> object;
  call_in_turn<0, 13, 26, 39, 52, 65, 78, 91>(&object);
}
