// A local that no pointer can leave has no guard, so its shadow may hold an earlier frame's poison.
// Copies and fills of such a local are not reported, whichever of them become calls.
// RUN: %vptrsan_cxx -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -Oz %s -o %t && %t
// RUN: %vptrsan_cxx -O2 %s -o %t && %t
#include "../support/cases.h"

template <int Size> struct Bytes {
  char all[Size];
};

__attribute__((noinline)) static void leave_poison() {
  char wide[4096];
  poke(kept = wide);
}

template <int Size> __attribute__((noinline)) static void back_up(Bytes<Size> *bytes) {
  Bytes<Size> backup = *bytes, moved, zeroes = {};
  memmove(&moved, bytes, sizeof moved);
  poke(bytes);
  *bytes = zeroes;
  peek(bytes);
  *bytes = moved;
  peek(bytes);
  *bytes = backup;
}

template <int... Sizes> static void try_each() {
  ((leave_poison(), back_up(static_cast<Bytes<Sizes> *>(kept = calloc(1, Sizes))), free(kept)), ...);
}

VALID(every_size) { try_each<4, 24, 36, 63, 64, 100, 300, 2000>(); }
