// <vptrsan/vptrsan.h> works from C. Without the sanitizer it compiles to nothing, with two compilers in C and C++.
// RUN: %vptrsan_cc -g -O2 %s -o %t && %t && not %t stale 2>&1 | FileCheck %s
// DEFINE: %{strict} = -I%src/include -Wall -Wextra -Wpedantic -Werror %s -o %t
// RUN: %plain_cc -std=c99 %{strict} && %t
// RUN: %plain_cxx -x c++ -std=c++11 %{strict} && %t
// RUN: gcc -std=c99 %{strict} && %t
// RUN: g++ -std=c++11 %{strict} && %t
#include <vptrsan/vptrsan.h>

static struct vptrsan_pool pool = VPTRSAN_POOL_INIT("words");
static long arena[4];

int main(int count, char **arguments) {
  volatile long *word = &arena[1];
  vptrsan_pool_reset(&pool, arena, sizeof arena);
  vptrsan_pool_allocated(&pool, &arena[1], sizeof(long));
  *word = 1;
  vptrsan_pool_released(&pool, &arena[1], sizeof(long));
  if (count > 1) *word = (unsigned char)arguments[1][0];
  // CHECK: ERROR: VptrSanitizer: pool-use-after-release
  // CHECK: 0 bytes inside a 8-byte slot of pool "words", released
  // CHECK-NEXT: in main {{.*}}header.c:[[@LINE-4]]
  // CHECK: previously allocated
  // CHECK-NEXT: in main {{.*}}header.c:[[@LINE-8]]
  // CHECK: the 32-byte global variable 'arena'
  vptrsan_pool_allocated(&pool, &arena[2], sizeof(long));
  void *reusable = vptrsan_pool_quarantine(&pool, &arena[2], sizeof(long));
  if (!reusable) reusable = vptrsan_pool_reclaim(&pool);
  vptrsan_pool_forget(&pool, arena, sizeof arena);
  return reusable != &arena[2] || *word != 1;
}
