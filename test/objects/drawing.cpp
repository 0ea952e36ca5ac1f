// A report draws the damaged object, and the neighbour that the write came from.
// RUN: %vptrsan_cxx -O0 %s -o %t.0
// RUN: %vptrsan_cxx -O2 %s -o %t.2
// DEFINE: %{case} =
// DEFINE: %{check} = FileCheck %s --check-prefix=%{case}
// DEFINE: %{run} = not %t.0 %{case} 2>&1 | %{check} && not %t.2 %{case} 2>&1 | %{check}
#include "../support/expect.h"

struct Monster {
  virtual void tick() {}
  long hp = 0;
  char name[16] = {};
};
struct Listener {
  virtual void hear() {}
};
struct Guard : Monster, Listener {};
struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {
  long stats[3] = {};
};

// REDEFINE: %{case} = loop
// RUN: %{run}
void loop() {
  Monster *pack = hide(new Monster[2]);
  volatile char *letter = pack->name;
  for (int i = 0; i < 20; i++) letter[i] = 'x';
  hide(pack + 1)->tick();
  // loop: The write seems to have run on from Monster::name into the next Monster's vptr.
  // loop:      Monster, 32 bytes
  // loop-NEXT:   +0 vptr
  // loop-NEXT:   +8 Monster::hp (long)
  // loop-NEXT: > {{.*}} +16 Monster::name (char[16]) <- from here
  // loop:      Monster, 32 bytes
  // loop-NEXT: > {{.*}} +0 vptr <- overwritten
}

// REDEFINE: %{case} = own_base
// RUN: %{run}
void own_base() {
  Guard guard;
  std::strcpy(hide(&guard)->name, hide("a name that is too long"));
  hide<Listener>(&guard)->hear();
  // own_base: The write ran on from Monster::name into another vptr of the same Guard.
  // own_base:      +32 base Listener
  // own_base-NEXT: > {{.*}} +32 vptr <- overwritten
}

// REDEFINE: %{case} = across_several
// RUN: %{run}
void across_several() {
  Monster *pack = hide(new Monster[3]);
  std::memset(pack->name, 'x', 56);
  hide(pack + 2)->tick();
  // across_several: The write ran on from Monster::name into a later Monster's vptr.
}

// REDEFINE: %{case} = wiped
// RUN: %{run}
void wiped() {
  Monster *pack = hide(new Monster[2]);
  std::memset(static_cast<void *>(pack + 1), 0, sizeof *pack);
  hide(pack + 1)->tick();
  // wiped:     The vptr was overwritten (vtable for Monster -> 0x0)
  // wiped-NOT: run on
  // wiped:     SUMMARY
}

// REDEFINE: %{case} = filled
// RUN: %{run}
void filled() {
  Monster *pack = hide(new Monster[2]);
  std::memset(static_cast<void *>(pack + 1), 0xff, sizeof *pack);
  hide(pack + 1)->tick();
  // filled:     The vptr was overwritten (vtable for Monster -> 0xffffffffffffffff)
  // filled-NOT: run on
  // filled:     SUMMARY
}

// REDEFINE: %{case} = zeroing_loop
// RUN: %{run}
void zeroing_loop() {
  Monster *pack = hide(new Monster[2]);
  pack[1].hp = 100;
  volatile char *letter = pack->name;
  for (int i = 0; i < 24; i++) letter[i] = 0;
  hide(pack + 1)->tick();
  // zeroing_loop: The write seems to have run on from Monster::name into the next Monster's vptr.
}

// REDEFINE: %{case} = wrong_stride
// RUN: %{run}
void wrong_stride() {
  delete[] hide<Base>(new Derived[3]);
  // wrong_stride:      Delete, through a pointer to Base, of an object that no constructor has built
  // wrong_stride:      The pointer is 16 bytes inside a Derived, as when an array is indexed or deleted through a pointer to a base.
  // wrong_stride:      The object was constructed
  // wrong_stride:      > {{.*}} +8 Derived::stats (long[3]) <- here
}

// REDEFINE: %{case} = large
// RUN: %{run}
struct Large : virtual Listener {
  long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s;
};
void large() {
  auto *large = hide(new Large);
  delete large;
  hide(large)->j = 1;
  // large:      ERROR: VptrSanitizer: heap-use-after-free
  // large:      Large, 160 bytes
  // large-NEXT: ...
  // large-NEXT: +32 Large::d (long)
  // large:      > {{.*}} +80 Large::j (long) <- here
  // large:      +128 Large::p (long)
  // large-NEXT: ...
}

int main(int argc, char **argv) {
  RUN_IF_NAMED(loop);
  RUN_IF_NAMED(own_base);
  RUN_IF_NAMED(across_several);
  RUN_IF_NAMED(wiped);
  RUN_IF_NAMED(filled);
  RUN_IF_NAMED(zeroing_loop);
  RUN_IF_NAMED(wrong_stride);
  RUN_IF_NAMED(large);
}
