// A report names the slot's previous object, even when two constructors of the new object store the same vptr.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && not %t 2>&1 | FileCheck %s
#include <new>

struct Root {
  virtual void run() {}
};
struct Middle : virtual Root {};
struct Leaf : Middle {};
struct Timer {
  virtual ~Timer() = default;
  virtual void fire() {}
};

int main() {
  alignas(Leaf) static char slot[sizeof(Leaf)];
  Timer *timer = new (slot) Timer;
  timer->~Timer();
  new (slot) Leaf;
  timer->fire();
}
// CHECK: type-confusion
// CHECK: This address held a Timer before
// CHECK: in main {{.*}}previous-object.cpp:[[@LINE-6]]
