// An abort is reported with its stack, and still ends the process by its signal.
// RUN: %vptrsan_cc -g %s -o %t
// RUN: %status 134 %t assert 2>&1 | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=handle_abort=0 %status 134 %t assert 2>&1 | FileCheck %s --check-prefix=SILENT
// CHECK: Assertion `count > 2' failed.
// CHECK: ERROR: VptrSanitizer: ABRT
// CHECK: SUMMARY: VptrSanitizer: ABRT {{.*}}aborts.c:{{.*}} in require
// SILENT-NOT: VptrSanitizer
//
// A death test sees only its child's own words, and a handler of the program's comes first.
// RUN: %t death-test 2>&1 | FileCheck %s --check-prefix=DEATH --implicit-check-not=VptrSanitizer
// DEATH: signal 6: {{.*}}Assertion `count > 2' failed.
// RUN: %status 7 %t handled 2>&1 | FileCheck %s --check-prefix=SILENT
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(int count) { assert(count > 2); }

static void leave(int signal_number) { _exit(signal_number + 1); }

static int death_test(int count) {
  static char words[1 << 16];
  int ends[2], status;
  pipe(ends);
  if (!fork()) {
    dup2(ends[1], STDERR_FILENO);
    require(count);
  }
  wait(&status);
  read(ends[0], words, sizeof words - 1);
  printf("signal %d: %s", WTERMSIG(status), words);
  return 0;
}

int main(int argc, char **argv) {
  if (strcmp(argv[1], "death-test") == 0)
    return death_test(argc);
  if (strcmp(argv[1], "handled") == 0)
    signal(SIGABRT, leave);
  require(argc);
}
