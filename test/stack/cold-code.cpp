// Code that runs only after an exception, or on the way to one, has no inline tests. It is checked all
// the same.
// RUN: %vptrsan_cxx -g -O0 -w %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -w %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <new>

struct Lock {
  virtual ~Lock() = default;
  virtual void release() {}
  int holders = 0;
};

__attribute__((noinline)) static void fail() {
  if (kept != &kept) throw 1;
}

template <class Action> static void while_unwinding(Action action) {
  struct Guard {
    Action action;
    ~Guard() { action(); }
  };
  try {
    const Guard guard{action};
    fail();
  } catch (int) { // NOLINT(bugprone-empty-catch)
  }
}

// CHECK-LABEL: case write_in_a_cleanup:
// CHECK: heap-use-after-free
// CHECK: #0 {{.*}}cold-code.cpp:[[@LINE+4]]
CASE(write_in_a_cleanup) {
  Lock *volatile lock = new Lock;
  if (wrong) delete lock;
  while_unwinding([&] { lock->holders = 1; });
  delete lock;
}

// CHECK-LABEL: case call_in_a_cleanup:
// CHECK: use-after-destroy
// CHECK: #0 {{.*}}cold-code.cpp:[[@LINE+5]]
CASE(call_in_a_cleanup) {
  alignas(Lock) static char slot[sizeof(Lock)];
  Lock *volatile lock = new (slot) Lock;
  if (wrong) lock->~Lock();
  while_unwinding([&] { lock->release(); });
}

// A constructor's store of the vptr is no overwrite, even where a live object was.
VALID(rebuilt_in_a_cleanup) {
  Lock *volatile lock = new Lock;
  while_unwinding([&] { (new (lock) Lock)->release(); });
  delete lock;
}
