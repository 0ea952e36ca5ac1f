// While a base's destructor runs, the object is of that base's class, and is still the same dying object.
//
// RUN: %plain_cxx -c -DLIBRARY %s -o %t.o
// RUN: %vptrsan_cxx -g -O0 -w -pthread %s %t.o -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -w -pthread %s %t.o -o %t && %t | FileCheck %s
#include <new>

struct Task {
  virtual ~Task() = default;
  virtual int run() = 0;
};
Task *library_builds_task(void *slot);

#ifdef LIBRARY
namespace {
struct LibraryTask : Task {
  int run() override { return 1; }
};
} // namespace

Task *library_builds_task(void *slot) { return new (slot) LibraryTask; }
#else
#include "../support/cases.h"
#include <array>
#include <thread>

static void (*volatile farewell)(void *);

struct Base {
  virtual ~Base() { farewell(this); }
  virtual int name() { return 1; }
};
struct Derived : Base {
  ~Derived() override { poke(&extra); }
  virtual int more() { return 2; }
  std::array<long, 4> padding{};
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

// CHECK-LABEL: case derived_member_in_the_bases_destructor:
// CHECK: type-confusion
CASE(derived_member_in_the_bases_destructor) {
  if (wrong)
    farewell = [](void *object) { sink = static_cast<Derived *>(static_cast<Base *>(object))->extra; };
  else
    farewell = [](void *) {};
  Base *volatile object = new Derived;
  delete object;
}

alignas(Derived) static std::array<char, sizeof(Derived)> slot;

// CHECK-LABEL: case called_by_another_thread_meanwhile:
// CHECK: use-after-destroy
// CHECK: Derived::extra in a Derived
// CHECK: was constructed by
CASE(called_by_another_thread_meanwhile) {
  farewell = [](void *object) { std::thread([=] { sink = static_cast<Base *>(object)->name(); }).join(); };
  Derived *volatile object = new (&slot) Derived;
  sink = object->extra;
  object->~Derived();
  if (wrong) sink = object->extra;
}

VALID(slot_is_reused_meanwhile) {
  farewell = [](void *object) {
    Task *task = library_builds_task(object);
    sink = task->run();
    task->~Task();
  };
  Base *volatile object = new (&slot) Base;
  object->~Base();
}
#endif
