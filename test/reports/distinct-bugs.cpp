// With halt_on_error=0, two bugs in one helper are two reports. A loop or a recursion is one bug.
// DEFINE: %{run} = %status 1 env VPTRSAN_OPTIONS=halt_on_error=0 %t 2>&1 | FileCheck %s --implicit-check-not=ERROR
// RUN: %vptrsan_cxx -g %s -o %t && %{run}
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %{run}
#include <cstdio>
#include <new>

struct Entity {
  virtual ~Entity() {}
};
alignas(Entity) static char storage[sizeof(Entity)];
static char *volatile block = new char[4];

#define CALLED __attribute__((noinline, disable_tail_calls)) static void

CALLED release(Entity *entity) { entity->~Entity(); }

CALLED combat() {
  Entity *entity = new (storage) Entity;
  release(entity);
  release(entity);
}

CALLED logout() {
  Entity *entity = new (storage) Entity;
  release(entity);
  release(entity);
}

CALLED overflow() { block[4] = 0; }

CALLED unrolled() {
#pragma clang loop unroll(full)
  for (int i = 0; i < 3; i++) overflow();
}

CALLED tree(int height) {
  overflow();
  if (!height) return;
  tree(height - 1);
  tree(height - 1);
}

CALLED pong(int left);
CALLED ping(int left) {
  overflow();
  if (left) pong(left - 1);
}
CALLED pong(int left) { ping(left); }

int main() {
  combat(); // CHECK: ERROR: VptrSanitizer: double-delete
  // CHECK: in combat
  logout(); // CHECK: ERROR: VptrSanitizer: double-delete
  // CHECK: in logout
  unrolled(); // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK: in unrolled
  tree(10); // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK: in tree
  ping(500); // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  // CHECK: in ping
  std::fputs("finished\n", stderr); // CHECK: finished
}
