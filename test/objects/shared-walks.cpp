// One call of a function walks its callers once, for all the objects that it builds and destroys.
// Each event must still have its own line, and each call its own callers.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && not %t 2>&1 | FileCheck %s
#include <new>

struct Task {
  virtual ~Task() = default;
  virtual void run() {}
};
alignas(Task) static char slots[2][sizeof(Task)];
static Task *volatile early, *volatile late;

__attribute__((noinline)) static void churn(int rounds) {
  for (int i = 0; i < rounds; i++) {
    Task *first = early = new (slots[0]) Task;
    Task *second = late = new (slots[1]) Task;
    first->Task::~Task();
    second->Task::~Task();
  }
}

int main(int count, char **) {
  churn(count + 2);
  churn(count + 3);
  late->run();
}
// CHECK: use-after-destroy
// CHECK: was destroyed
// CHECK: in churn(int) {{.*}}shared-walks.cpp:[[@LINE-11]]
// CHECK-NEXT: in main {{.*}}shared-walks.cpp:[[@LINE-6]]
// CHECK: was constructed
// CHECK: in churn(int) {{.*}}shared-walks.cpp:[[@LINE-16]]
// CHECK-NEXT: in main {{.*}}shared-walks.cpp:[[@LINE-9]]
