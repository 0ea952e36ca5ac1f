// The code in a precompiled header is checked like any other, and several files can use it.
// RUN: %vptrsan_cxx -w -g -O0 -DHEADER -x c++-header %s -o %t.pch
// RUN: %vptrsan_cxx -w -g -O0 -include-pch %t.pch -DOTHER -c %s -o %t.o
// RUN: %vptrsan_cxx -w -g -O0 -include-pch %t.pch %s %t.o -o %t && %t | FileCheck %s
// DEFINE: %{flags} = -w -g -O2 -fpch-instantiate-templates -fvptrsan-check=recycled
// RUN: %vptrsan_cxx %{flags} -DHEADER -x c++-header %s -o %t.pch
// RUN: %vptrsan_cxx %{flags} -include-pch %t.pch -DOTHER -c %s -o %t.o
// RUN: %vptrsan_cxx %{flags} -include-pch %t.pch %s %t.o -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -DHEADER -fpch-codegen -x c++-header %s -o %t.pch && %vptrsan_cxx -g -c %t.pch -o %t.pch.o
// RUN: %vptrsan_cxx -w -g -include-pch %t.pch -DOTHER -c %s -o %t.o
// RUN: %vptrsan_cxx -w -g -include-pch %t.pch %s %t.o %t.pch.o -o %t && %t | FileCheck %s
// RUN: nm %t.o | not grep 'vptrsan_note\.'
#if defined(HEADER)
#undef HEADER
#include <cstring>
#include <new>
#include <string>
#include <vector>

struct Bag {
  int slots[3];
  char name[4];
  int gold;
  int first(int i) const { return slots[i]; }
  constexpr int second(int i) const { return slots[i]; }
  void rename(const char *text) { strcpy(name, text); }
};

namespace {
struct Particle {
  std::string name = "spark";
  long age = 1;
};
inline long age_after(bool destroys) {
  alignas(Particle) static char storage[sizeof(Particle)];
  auto *particle = new (storage) Particle;
  if (destroys)
    particle->~Particle();
  return particle->age;
}
} // namespace

inline int last_of_three(int extra) {
  std::vector<int> numbers(4);
  numbers.pop_back();
  return numbers[2 + extra];
}
int sum(const Bag &bag, int i);
#elif defined(OTHER)
int sum(const Bag &bag, int i) { return bag.first(0) + bag.second(i) + static_cast<int>(age_after(false)); }
#else
#include "../support/cases.h"

static_assert(Bag{{1, 2, 3}}.second(1) == 2, "a checked function is still a constant expression");
static Bag bag;

CASE(index) { sink = bag.first(0) + sum(bag, 2 + wrong); }
// CHECK-LABEL: case index:
// CHECK: Index 3 is outside Bag::slots

CASE(string) { bag.rename(wrong ? "long" : "ok"); }
// CHECK-LABEL: case string:
// CHECK: The string runs past Bag::name

CASE(destroyed) { sink = age_after(wrong); }
// CHECK-LABEL: case destroyed:
// CHECK: ERROR: VptrSanitizer: use-after-destroy

CASE(container) { sink = last_of_three(wrong); }
// CHECK-LABEL: case container:
// CHECK: ERROR: VptrSanitizer: container-overflow
#endif
