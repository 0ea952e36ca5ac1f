// The options choose which blocks get a guard page, and on which side. A failed system call shows where one is.
// RUN: %vptrsan_cc %s -o %t
// DEFINE: %{with} = env VPTRSAN_OPTIONS=guard=1
// RUN: %t 1000 32 | grep -x 'left 0, right 0'
// RUN: %{with} %t 1000 32 | grep -x 'left 0, right 1000'
// RUN: %{with}:guard_side=left %t 1000 32 | grep -x 'left 1000, right 0'
// RUN: %{with}:guard_side=left:guard_method=mprotect %t 1000 32 | grep -x 'left 1000, right 0'
// RUN: %{with}:guard_side=random %t 1000 32 | grep -xE 'left [3-6].., right [3-6]..'
// RUN: %{with}:guard_min_size=33 %t 10 32 | grep -x 'left 0, right 0'
// RUN: %{with}:guard_max_size=31 %t 10 32 | grep -x 'left 0, right 0'
// RUN: %{with}:guard_min_size=32:guard_max_size=32 %t 10 32 | grep -x 'left 0, right 10'
// RUN: %{with}:guard_min_size=64:guard_max_size=32 not %t 10 32 2>&1 | grep 'guard_min_size=64 is above guard_max_size=32'
// RUN: %{with}:guard_sample=10 %t 5000 32 | grep -xE 'left 0, right [3-6]..'
// RUN: %{with} %t 10 0 | grep -x 'left 0, right 0'
// RUN: %{with}:guard_side=left %t 10 0 | grep -x 'left 10, right 10'
//
// Past the budget there is one notice, and guarding resumes when blocks are freed.
// RUN: %{with}:guard_budget_mb=1 %t 1000 32 2 2>&1 | FileCheck %s --implicit-check-not=stopped
// CHECK: page guards stopped at 256 live blocks: guard_budget_mb is used up
// CHECK-COUNT-2: left 0, right 256
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_guard(const char *byte) {
  static int ends[2];
  if (!ends[1] && pipe(ends)) abort();
  char copy;
  return syscall(SYS_write, ends[1], byte, 1L) < 0 || read(ends[0], &copy, 1) != 1;
}

int main(int count, char **arguments) {
  static char *blocks[5000];
  const long wanted = atol(arguments[1]), size = atol(arguments[2]);
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int rounds = count > 3 ? atoi(arguments[3]) : 1; rounds; rounds--) {
    int left = 0, right = 0;
    for (long i = 0; i < wanted; i++) {
      blocks[i] = malloc(size);
      left += is_guard(blocks[i] - 1);
      right += is_guard(blocks[i] + size);
    }
    printf("left %d, right %d\n", left, right);
    for (long i = 0; i < wanted; i++) free(blocks[i]);
  }
  return 0;
}
