// Overflows of the executable's global variables and string literals are reported.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -fdata-sections -Wl,--gc-sections %s -o %t && %t | FileCheck %s
#include "../support/cases.h"

namespace game {
char scores[10];
} // namespace game
CASE(variable) { poke(game::scores, 9 + wrong); }
// CHECK-LABEL: case variable:
// CHECK: ERROR: VptrSanitizer: global-buffer-overflow
// CHECK: 0 bytes after the 10-byte global variable 'game::scores', defined in {{.*}}bugs.cpp:[[@LINE-5]].

char earlier[10] = {1}, later[10] = {1};
CASE(underflow) { poke(earlier), poke(later, -wrong); }
// CHECK-LABEL: case underflow:
// CHECK: ERROR: VptrSanitizer: global-buffer-overflow

CASE(constant) {
  static const int primes[] = {2, 3, 5};
  sink = primes[ten - 8 + wrong];
}
// CHECK-LABEL: case constant:
// CHECK: 0 bytes after the 12-byte global variable 'constant(int)::primes'

CASE(literal) {
  char copy[10];
  memcpy(copy, "hello", ten - 4 + wrong);
  peek(copy);
}
// CHECK-LABEL: case literal:
// CHECK: READ of size 7
// CHECK: 0 bytes after the 6-byte string literal in {{.*}}bugs.cpp.

// With optimisation, this array is static data.
CASE(local_table) {
  const int days[] = {31, 28, 31, 30};
  sink = days[ten - 7 + wrong];
}
// CHECK-LABEL: case local_table:
// CHECK: 0 bytes after the 16-byte {{local|global}} variable 'days'

__attribute__((section("numbers"), used, retain)) static int one = 1, two = 2;
extern int __start_numbers[], __stop_numbers[];
VALID(section) {
  REQUIRE(__stop_numbers - __start_numbers == 2 && __start_numbers[0] + __start_numbers[1] == 3);
}

// An index that its type keeps in range needs no check, but this one can reach one further.
CASE(table_one_short) {
  static const unsigned char weights[255] = {1, 2, 3};
  sink = weights[static_cast<unsigned char>(ten + 244 + wrong)];
}
// CHECK-LABEL: case table_one_short:
// CHECK: 0 bytes after the 255-byte global variable
