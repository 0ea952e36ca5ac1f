// Slots of a kilobyte and more are reused, with their objects at other offsets each time.
// RUN: %vptrsan_cxx -g -O1 %s -o %t
// RUN: env VPTRSAN_OPTIONS=quarantine_size_mb=1 %t 2>&1 | FileCheck %s --check-prefix=VALID
// RUN: env VPTRSAN_OPTIONS=quarantine_size_mb=1 not %t fault 2>&1 | FileCheck %s
#include <cstdio>
#include <cstdlib>
#include <new>

struct Node {
  virtual ~Node() = default;
  virtual int weight() { return 1; }
};

enum {
  NODES = 40,
  STRIDE = 96
};

[[gnu::noinline]] static int use_block(size_t shift, bool with_fault) {
  char *block = static_cast<char *>(malloc(NODES * STRIDE + STRIDE));
  Node *nodes[NODES];
  for (size_t i = 0; i < NODES; i++)
    nodes[i] = new (block + i * STRIDE + shift) Node;
  int total = 0;
  for (Node *node : nodes) {
    total += node->weight();
    node->~Node();
  }
  if (with_fault)
    total += nodes[NODES / 2]->weight();
  // CHECK: use-after-destroy
  // CHECK: in use_block{{.*}}wide-slot-reuse.cpp:[[@LINE-2]]
  // CHECK: in use_block{{.*}}wide-slot-reuse.cpp:[[@LINE-6]]
  free(block);
  return total;
}

int main(int argc, char **) {
  int total = 0;
  for (size_t round = 0; round < 5000; round++)
    total += use_block(round % 11 * 8, false);
  total += use_block(24, argc > 1);
  printf("total %d\n", total);
  // VALID-NOT: {{.}}
  // VALID: total 200040
}
