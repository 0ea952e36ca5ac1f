// Misuse is reported in memory that is marked by the pool calls, the pmr adaptor or AddressSanitizer's poisoning calls.
// RUN: %vptrsan_cxx -std=c++17 -g -O2 %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <sanitizer/asan_interface.h>
#include <vptrsan/memory_resource.h>

static vptrsan_pool pool = VPTRSAN_POOL_INIT_WITH_DELAY("nodes", 2);
alignas(8) static char arena[1 << 20];

CASE(quarantine) {
  for (int i = 0; i < 3; i++) vptrsan_pool_allocated(&pool, arena + 16 * i, 16);
  REQUIRE(!vptrsan_pool_quarantine(&pool, arena, 16) && !vptrsan_pool_quarantine(&pool, arena + 16, 16));
  REQUIRE(vptrsan_pool_quarantine(&pool, arena + 32, 16) == arena);
  poke(arena, 15 + wrong);
  REQUIRE(vptrsan_pool_reclaim(&pool) == arena + 16 && vptrsan_pool_reclaim(&pool) == arena + 32 && !vptrsan_pool_reclaim(&pool));
}
// CHECK-LABEL: case quarantine:
// CHECK: 0 bytes inside a 16-byte slot of pool "nodes", released
// CHECK-NEXT: in quarantine(int) {{.*}}calls.cpp:[[@LINE-7]]

CASE(released_twice) {
  for (int i = 0; i < 2; i++) {
    if (!wrong || !i) vptrsan_pool_allocated(&pool, arena, 16);
    vptrsan_pool_released(&pool, arena, 16);
  }
}
// CHECK-LABEL: case released_twice:
// CHECK: ERROR: VptrSanitizer: double-free
// CHECK: slot of pool "nodes", released

// Neighbours share a granule.
CASE(odd_sizes) {
  vptrsan_pool_reset(&pool, arena, 120);
  for (int i = 0; i < 10; i++) vptrsan_pool_allocated(&pool, arena + 12 * i, 12);
  for (int i = 1; i < 10; i += 2) vptrsan_pool_released(&pool, arena + 12 * i, 12);
  for (int i = 0; i < 120; i++)
    if (i / 12 % 2 == 0) poke(arena, i);
  if (wrong) poke(arena, 36 + 5);
}
// CHECK-LABEL: case odd_sizes:
// CHECK: 5 bytes inside a 12-byte slot of pool "nodes", released

struct Node {
  virtual int value() { return 1; }
};
CASE(reset) {
  Node *volatile node = nullptr;
  for (int frame = 0; frame < 3; frame++) {
    vptrsan_pool_allocated(&pool, arena + 700000, sizeof(Node));
    node = new (arena + 700000) Node;
    sink = node->value();
    vptrsan_pool_reset(&pool, arena, sizeof arena);
  }
  if (wrong) sink = node->value();
}
// CHECK-LABEL: case reset:
// CHECK: Node::value()
// CHECK: slot of pool "nodes", released
// CHECK-NEXT: in reset(int) {{.*}}calls.cpp:[[@LINE-7]]

// Neither a reset arena nor a forgotten one may get its held slots back later.
VALID(drops_held_slots) {
  vptrsan_pool_quarantine(&pool, arena, 16);
  vptrsan_pool_reset(&pool, arena, 16);
  vptrsan_pool_quarantine(&pool, arena + 16, 16);
  vptrsan_pool_forget(&pool, arena, 32);
  REQUIRE(!vptrsan_pool_reclaim(&pool));
  poke(arena), poke(arena, 31);
}

CASE(pmr_overflow) {
  std::pmr::monotonic_buffer_resource upstream(arena, sizeof arena);
  vptrsan::checking_resource checked(&upstream, "frame");
  for (size_t alignment = 1; alignment <= 4096; alignment *= 4)
    for (size_t size : {0, 1, 13, 64}) {
      void *block = checked.allocate(size, alignment);
      REQUIRE(reinterpret_cast<size_t>(block) % alignment == 0);
      memset(block, 1, size);
      if (wrong && size == 13) poke(block, 13);
      checked.deallocate(block, size, alignment);
    }
  checked.release();
  memset(kept = arena, 0, sizeof arena);
}
// CHECK-LABEL: case pmr_overflow:
// CHECK: 0 bytes after a 13-byte slot of pool "frame", allocated

CASE(pmr_stale) {
  std::pmr::unsynchronized_pool_resource upstream;
  vptrsan::checking_resource checked(&upstream, "cache", 8);
  for (int i = 0; i < 1000; i++) {
    void *first = checked.allocate(40);
    checked.deallocate(first, 40);
    void *second = checked.allocate(40);
    poke(wrong && i == 999 ? first : second);
    checked.deallocate(second, 40);
  }
}
// CHECK-LABEL: case pmr_stale:
// CHECK: 0 bytes inside a 40-byte slot of pool "cache", released

// Padding must not wrap a huge size into a small one.
VALID(pmr_refusal) {
  vptrsan::checking_resource checked(std::pmr::new_delete_resource());
  try {
    kept = checked.allocate(static_cast<size_t>(-ten));
    abort();
  } catch (const std::bad_alloc &) {
  }
}

CASE(poisoned) {
  char *block = static_cast<char *>(malloc(64));
  __asan_poison_memory_region(block + 20, 44);
  REQUIRE(__asan_region_is_poisoned(block, 64) == block + 20 && !__asan_address_is_poisoned(block + 19));
  __asan_unpoison_memory_region(block + 40, 24);
  poke(block, 40 - wrong);
  free(block);
}
// CHECK-LABEL: case poisoned:
// CHECK: ERROR: VptrSanitizer: use-after-poison
// CHECK: 19 bytes inside a 44-byte range, poisoned
// CHECK-NEXT: in poisoned(int) {{.*}}calls.cpp:[[@LINE-9]]

CASE(poisoned_object) {
  Node *volatile node = new Node;
  sink = node->value();
  __asan_poison_memory_region(node, sizeof(Node));
  if (!wrong) __asan_unpoison_memory_region(node, sizeof(Node));
  sink = node->value();
  delete node;
}
// CHECK-LABEL: case poisoned_object:
// CHECK: ERROR: VptrSanitizer: use-after-poison

// A page whose first slot has been released goes back to the pool that it came from.
CASE(nested) {
  static vptrsan_pool pages = VPTRSAN_POOL_INIT("pages"), slots = VPTRSAN_POOL_INIT("slots");
  static long page[512];
  vptrsan_pool_allocated(&pages, page, sizeof page);
  vptrsan_pool_allocated(&slots, page, 64);
  vptrsan_pool_released(&slots, page, 64);
  for (int i = 0; i <= wrong; i++) vptrsan_pool_released(&pages, page, sizeof page);
}
// CHECK-LABEL: case nested:
// CHECK: ERROR: VptrSanitizer: double-free
