// The slot's last tenant is named even when two constructors of the new one begin the same vptr.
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
// CHECK: in main {{.*}}previous-tenant.cpp:[[@LINE-6]]
