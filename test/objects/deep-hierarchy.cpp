// Classes that lie a multiple of 13 levels apart want the same entry of the type-check cache. Each still
// gets its own answer, and so does each class while the destructors of the bases run.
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

static void (*volatile farewell)(void *);

struct Base {
  virtual ~Base() { farewell(this); }
  virtual int name() { return 1; }
};
struct Derived : Base {
  ~Derived() override { poke(&extra); }
  virtual int more() { return 2; }
  int extra = 0;
};

// CHECK-LABEL: case derived_call_in_the_bases_destructor:
// CHECK: type-confusion
// CHECK: Base
// CHECK: Its destruction was begun
// CHECK: in Derived::~Derived
CASE(derived_call_in_the_bases_destructor) {
  if (wrong)
    farewell = [](void *object) { sink = static_cast<Derived *>(object)->more(); };
  else
    farewell = [](void *object) { sink = static_cast<Base *>(object)->name(); };
  Base *volatile object = new Derived;
  delete object;
}

// CHECK-LABEL: case deleted_again_in_the_bases_destructor:
// CHECK: double-delete
CASE(deleted_again_in_the_bases_destructor) {
  if (wrong)
    farewell = [](void *object) {
      sink = static_cast<Base *>(object)->name();
      delete static_cast<Base *>(object);
    };
  else
    farewell = [](void *) {};
  Base *volatile object = new Derived;
  delete object;
}
