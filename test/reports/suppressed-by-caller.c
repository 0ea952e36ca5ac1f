// A site that is suppressed for one caller is still reported for another, however far out that is.
// RUN: %vptrsan_cc -g %s -o %t && echo '*:known' > %t.supp
// RUN: not env VPTRSAN_OPTIONS=suppressions=%t.supp:malloc_context_size=2 %t 2>&1 | FileCheck %s
#include <stdlib.h>

static char *block;

static void descend(int levels) {
  if (levels) return descend(levels - 1);
  block[4] = 0;
}

static void known(void) { descend(40); }
static void fresh(void) { descend(40); }

int main(void) {
  block = malloc(4);
  known();
  fresh(); // CHECK: #41 {{.*}} in fresh
}
