// The destruction is recorded, although clang would replace the destructor with the empty base's, which has no vptr.
// RUN: %vptrsan_cxx -g -O2 %s -o %t && not %t 2>&1 | FileCheck %s
#include <optional>

static volatile int live;
struct Counted {
  ~Counted() { live = 0; }
};
struct Task : Counted {
  virtual void run() {}
};

int main() {
  std::optional<Task> maybe;
  Task *volatile task = &maybe.emplace();
  maybe.reset();
  task->run();
}
// CHECK: ERROR: VptrSanitizer: use-after-destroy
