// A leaked make_shared block is named after its object, so a rule for that class matches it.
// RUN: %vptrsan_cxx -g %s -o %t && not %t 2>&1 | FileCheck %s
// RUN: echo 'leak:class:^Node<int, void (*)(int, int)>$' > %t.supp
// RUN: env VPTRSAN_OPTIONS=suppressions=%t.supp %t
#include <memory>

template <class Key, class Action> struct Node {
  std::shared_ptr<Node> next;
};

int main() {
  for (int i = 0; i < 10; i++) {
    const auto node = std::make_shared<Node<int, void (*)(int, int)>>();
    node->next = node;
  }
}
// CHECK: object(s) of class Node<int, void (*)(int, int)> allocated from:
