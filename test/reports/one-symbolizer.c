// One symbolizer serves all the reports of a process, and the program's own wait does not see it.
// RUN: rm -rf %t && mkdir %t && cd %t && %vptrsan_cc -w -g %s -o many
// RUN: which llvm-symbolizer | sed 's|.*|#!/bin/sh\necho >> %t/starts\nexec & "$@"|' > llvm-symbolizer
// RUN: chmod +x llvm-symbolizer
// RUN: env VPTRSAN_OPTIONS=halt_on_error=0:external_symbolizer_path=%t/llvm-symbolizer not ./many 2>&1 | FileCheck %s
// RUN: wc -l < starts | grep -x 2
// CHECK: in overflow {{.*}}one-symbolizer.c:
// CHECK: in underflow {{.*}}one-symbolizer.c:
// CHECK: no child
// CHECK: in after_closing {{.*}}one-symbolizer.c:
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *volatile block;

static void overflow(void) { block[8] = 1; }

static void underflow(void) { block[-1] = 1; }

static void after_closing(void) { block[9] = 1; }

int main(void) {
  block = malloc(8);
  overflow();
  underflow();
  if (waitpid(-1, NULL, WNOHANG) < 0)
    fputs("no child\n", stderr);
  for (int descriptor = 3; descriptor < 1024; descriptor++)
    close(descriptor);
  after_closing();
}
