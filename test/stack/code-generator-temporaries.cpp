// The code generator lends a library function a temporary that is no variable. It may lie where an
// earlier frame had one, which is no use after return.
// RUN: %vptrsan_cxx -w -O0 %s -latomic -o %t && %t
// RUN: %vptrsan_cxx -w -O2 %s -latomic -o %t && %t
#include <cmath>
#include <initializer_list>

#define SEPARATE __attribute__((noinline))
static char *volatile seen;
static volatile float input = 40;
struct __attribute__((packed, aligned(64))) Straddling {
  char before[60];
  long count;
} shared = {{}, 6};

SEPARATE static void fill_frame() {
  char text[512] = "";
  seen = text;
  seen = nullptr;
}

SEPARATE static long exponent() {
  int power = 0;
  std::frexp(input, &power);
  return power;
}

SEPARATE static long misaligned() { return __atomic_load_n(&shared.count, __ATOMIC_SEQ_CST); }

SEPARATE static bool gives_six(long (*function)()) {
  const volatile long result = function();
  return result == 6;
}

int main() {
  int wrong = 0;
  for (auto *function : {exponent, misaligned}) {
    fill_frame();
    wrong += !gives_six(function);
  }
  return wrong;
}
