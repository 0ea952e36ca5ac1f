// Page guards catch errors in code that is not instrumented and has no frame pointers.
// RUN: %plain_cxx -g -O2 -fomit-frame-pointer -fno-builtin -fno-optimize-sibling-calls %s -o %t
// RUN: %vptrsan run %t | FileCheck %s
// RUN: %vptrsan run --options guard_method=mprotect %t | FileCheck %s
#include "../support/cases.h"
#include <csetjmp>
#include <csignal>
#include <sys/mman.h>

CASE(overflow) {
  void *block = malloc(48);
  poke(block, 47 + wrong);
  free(block);
}
// CHECK-LABEL: case overflow:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
// CHECK: WRITE
// CHECK: #0 {{.*}} in poke(
// CHECK-NEXT: #1 {{.*}} in overflow(int) {{.*}}faults.cpp:[[@LINE-7]]
// CHECK: 0 bytes after a 48-byte block, allocated
// CHECK-NEXT: #0 {{.*}} in overflow(int) {{.*}}faults.cpp:[[@LINE-10]]

CASE(freed) {
  void *block = malloc(5 << 20);
  free(block);
  if (wrong) peek(block, 4 << 20);
}
// CHECK-LABEL: case freed:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: READ
// CHECK: 4194304 bytes inside a 5242880-byte block, freed
// CHECK-NEXT: #0 {{.*}} in freed(int) {{.*}}faults.cpp:[[@LINE-7]]

CASE(slack) {
  void *block = malloc(10);
  poke(block, 9 + wrong);
  free(block);
}
// CHECK-LABEL: case slack:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
// CHECK: #0 {{.*}} in slack(int) {{.*}}faults.cpp:[[@LINE-4]]
// CHECK: 0 bytes after a 10-byte block

CASE(before_the_start) {
  void *block = malloc(32);
  poke(block, -wrong);
  free(realloc(block, 64));
}
// CHECK-LABEL: case before_the_start:
// CHECK: 1 byte before a 32-byte block

CASE(aligned) {
  void *block = aligned_alloc(1 << 16, 1 << 16);
  REQUIRE(reinterpret_cast<size_t>(block) % (1 << 16) == 0);
  peek(block, (1 << 16) - 1 + wrong);
  free(block);
}
// CHECK-LABEL: case aligned:
// CHECK: 0 bytes after a 65536-byte block

struct Enemy {
  virtual ~Enemy() = default;
  virtual void attack() {}
};
CASE(virtual_call) {
  Enemy *volatile enemy = new Enemy;
  delete enemy;
  if (wrong) enemy->attack();
}
// CHECK-LABEL: case virtual_call:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK-NEXT: READ of size 8
// CHECK-NEXT: Enemy

// The kernel refuses a guard page, and raises no signal.
CASE(system_call) {
  int ends[2];
  void *block = malloc(16);
  REQUIRE(!pipe(ends) && write(ends[1], "text", 4) == 4);
  if (wrong) free(block);
  sink = static_cast<int>(read(ends[0], block, 4));
  free(block);
}
// CHECK-LABEL: case system_call:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: Write access by read

// As a collector does, the program protects a block of its own and handles that fault.
CASE(own_handler) {
  static sigjmp_buf back;
  signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
  void *page = aligned_alloc(4096, 4096);
  mprotect(page, 4096, PROT_NONE);
  if (!sigsetjmp(back, 1)) poke(page), abort();
  if (wrong && !sigsetjmp(back, 1)) poke(page, 4096);
  free(page);
  // The slot comes round again, and must be usable.
  signal(SIGSEGV, SIG_DFL);
  for (int i = 0; i < 40000; i++) poke(page = malloc(4096)), free(page);
}
// CHECK-LABEL: case own_handler:
// CHECK: 0 bytes after a 4096-byte block
