// -fvptrsan-bypass-pools sends a class's own operator new and operator delete to the heap.
// RUN: %plain_cxx -c %S/Inputs/plain.cpp -o %t.o
// RUN: %vptrsan_cxx -g -O0 -fvptrsan-bypass-pools %s %t.o -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -fvptrsan-bypass-pools %s %t.o -o %t && %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=guard=1:symbolize=0 %t
// Without the flag, the reused slot hides the stale pointer.
// RUN: %vptrsan_cxx %s %t.o -o %t && not %t same_class | grep '0 when right, 0 when wrong'
#include "../support/cases.h"
#include "Inputs/pooled.h"
#include <new>
#include <vptrsan/vptrsan.h>

int taken, returned;
static void *free_list;

static void *take() {
  taken++;
  void *slot = free_list ? free_list : aligned_alloc(256, 1024);
  if (free_list) free_list = *static_cast<void **>(slot);
  return memset(slot, 0, 1024);
}

static void give(void *slot) {
  returned++;
  *static_cast<void **>(slot) = free_list;
  free_list = slot;
}

void *Pooled::operator new(std::size_t) { return take(); }
void Pooled::operator delete(void *slot) { give(slot); }

template <class T> static T *hide(T *object) { return static_cast<T *>(kept = object), static_cast<T *>(kept); }

CASE(same_class) {
  Pooled *first = hide(new Pooled);
  delete first;
  Pooled *second = hide(new Pooled);
  sink = (wrong ? first : second)->value();
  delete second;
}
// CHECK-LABEL: case same_class:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: Pooled::value()
// CHECK: block, freed

struct Plain {
  static void *operator new(std::size_t) { return take(); }
  static void *operator new(std::size_t, const std::nothrow_t &) noexcept { return take(); }
  static void *operator new(std::size_t, void *where) { return where; }
  static void *operator new[](std::size_t) { return take(); }
  static void operator delete(void *slot, std::size_t) { give(slot); }
  static void operator delete(void *, void *) {}
  static void operator delete[](void *slot, std::size_t) { give(slot); }
  explicit Plain(bool throws = false) {
    if (throws) throw 1;
  }
  char bytes[24];
};

CASE(array) {
  Plain *three = hide(new Plain[3]);
  poke(three, 3 * sizeof(Plain) - 1 + wrong);
  delete[] three;
  REQUIRE(!taken && !returned);
}
// CHECK-LABEL: case array:
// CHECK: 0 bytes after a 80-byte block

CASE(twice) {
  Plain *one = hide(new (std::nothrow) Plain);
  delete one;
  if (wrong) delete hide(one);
  REQUIRE(!taken && !returned);
}
// CHECK-LABEL: case twice:
// CHECK: ERROR: VptrSanitizer: double-free

// A failed construction gives back a new block, but not one that it was placed in.
VALID(throwing) {
  Plain *one = hide(new Plain);
  for (int i = 0; i < 2; i++) try {
      hide(i ? new (one) Plain(true) : new Plain(true));
    } catch (int) {
    }
  REQUIRE(new (one) Plain == one);
  poke(one);
  delete one;
  REQUIRE(!taken && !returned);
}

struct alignas(256) Aligned {
  static void *operator new(std::size_t, std::align_val_t) { return take(); }
  static void operator delete(void *slot, std::align_val_t) { give(slot); }
};
struct alignas(256) AlignedByThePool : Plain {};
VALID(aligned) {
  for (int i = 0; i < 8; i++) {
    auto *told = hide(new Aligned);
    auto *untold = hide(new AlignedByThePool);
    REQUIRE((reinterpret_cast<size_t>(told) | reinterpret_cast<size_t>(untold)) % 256 == 0);
    delete told, delete untold;
  }
  REQUIRE(!taken && !returned);
}

VALID(zeroed) {
  for (int i = 0; i < 3; i++) {
    // Enough to bring the heap's own slots round again.
    for (int j = 0; j < (getenv("VPTRSAN_OPTIONS") ? 1 : 500000); j++) free(memset(hide(malloc(sizeof(Pooled))), 1, sizeof(Pooled)));
    REQUIRE(hide(new Pooled)->value() == 0);
  }
}

struct VPTRSAN_KEEP_POOL Kept : Plain {
  Kept() { bytes[0] = 1; }
};
struct VPTRSAN_KEEP_POOL KeptBase{
    static void * operator new(std::size_t){return take();
}
static void operator delete(void *slot) { give(slot); }
}
;
struct KeptByItsBase : KeptBase {};
VALID(opted_out) {
  delete hide(new Kept);
  delete[] hide(new Kept[2]);
  delete hide(new KeptByItsBase);
  REQUIRE(taken == 3 && returned == 3);
}

// The first slot is also the start of a heap block. The second object meets the same operator delete.
VALID(from_the_pool) {
  delete make_in_plain_code();
  delete hide(new Pooled);
  REQUIRE(taken == 1 && returned == 1);
}
