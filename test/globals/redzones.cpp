// Weak, inline and thread-local variables have redzones, and so have a file's first variable and an
// array cookie. An uninstrumented file's copy of a variable may win.
// RUN: %plain_cxx -DPLAIN -c %s -o %t.o
// RUN: %vptrsan_cxx -g -O0 %t.o %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -fuse-ld=lld -flto %t.o %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -fuse-ld=lld -flto=thin %t.o %s -o %t && %t | FileCheck %s
#ifdef PLAIN
inline char merged[3] = {1};
char neighbour[60] = {1}, replaced[100] = {1};
char *keep = merged;
#else
extern const char *const firstConstant[2];
const char *const firstConstant[2] = {"a", "b"};
#include "../support/cases.h"
#include <thread>

inline char merged[3] = {1};
extern char neighbour[60];
__attribute__((weak)) char replaced[10] = {1};
VALID(other_copies) {
  poke(merged, 2), poke(replaced, 99);
  for (int i = 0; i < 6 * ten; i++)
    poke(neighbour, i);
}

inline char own[5];
CASE(inline_variable) { poke(own, 4 + wrong); }
// CHECK-LABEL: case inline_variable:
// CHECK: 0 bytes after the 5-byte global variable 'own'

__attribute__((weak)) char fallback[10];
CASE(weak_variable) { poke(fallback, 9 + wrong); }
// CHECK-LABEL: case weak_variable:
// CHECK: 0 bytes after the 10-byte global variable 'fallback'

thread_local char scratch[20];
CASE(thread_local_variable) {
  std::thread([] { poke(scratch, 19); }).join();
  std::thread([=] { poke(scratch, 19 + wrong); }).join();
}
// CHECK-LABEL: case thread_local_variable:
// CHECK: ERROR: VptrSanitizer: global-buffer-overflow
// CHECK: 0 bytes after the 20-byte thread-local variable 'scratch'

CASE(first_variable) { peek(firstConstant, -2 * ten * wrong); }
// CHECK-LABEL: case first_variable:
// CHECK: ERROR: VptrSanitizer: global-buffer-overflow

struct Counted {
  ~Counted() { sink = 1; }
  int value;
};
struct alignas(32) Aligned : Counted {};
CASE(cookie) {
  delete[] new Aligned[ten];
  long *plain = new long[2]{ten, ten};
  poke(plain);
  delete[] plain;
  Counted *array = new Counted[ten];
  poke(array, -wrong);
  delete[] array;
}
// CHECK-LABEL: case cookie:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
// CHECK: Write access to the count that new[] keeps before an array.

CASE(cookie_after_free) {
  Counted *volatile array = new Counted[ten];
  for (int i = 0; i <= wrong; i++)
    delete[] array;
}
// CHECK-LABEL: case cookie_after_free:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
#endif
