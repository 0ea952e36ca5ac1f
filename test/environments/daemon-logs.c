// The logs get a whole report from a program that uses up or closes its descriptors, or drops its
// rights. The steps that need root are passed over without it.
// RUN: %vptrsan_cc -g %s -o %t.program
// DEFINE: %{run} = rm -rf %t && %status 1 env VPTRSAN_OPTIONS=json_path=%t/new/json:log_path=%t/also/new/log %t.program
// DEFINE: %{check} = && cat %t/also/new/log.* %t/new/json | FileCheck %s
// RUN: %{run} fill %{check} --check-prefixes=CHECK,NAMES
// RUN: %{run} close fill %{check} --check-prefixes=CHECK,NAMES
// RUN: %{run} close reuse %{check} --check-prefixes=CHECK,NAMES
// RUN: %{run} user %{check}
// RUN: %{run} close user fill %{check}
// RUN: %{run} user close %{check}
// RUN: %{run} user closefrom %{check}
// RUN: %{run} user close_range %{check}
// RUN: %{run} jail close %{check}
// CHECK: SUMMARY: VptrSanitizer: heap-buffer-overflow
// NAMES-SAME: in main
// CHECK: {"version":1,"kind":"heap-buffer-overflow"
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  LIMIT = 64,
  HIGHEST = 1023,
  NOBODY = 65534
};

static void take_step(const char *step) {
  const int own = open("/dev/null", O_WRONLY);
  if (!strcmp(step, "fill")) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT});
    while (dup(own) >= 0) {
    }
  }
  for (int i = 3; i <= HIGHEST; i++) {
    if (!strcmp(step, "close")) close(i);
    if (!strcmp(step, "reuse") && i > LIMIT) dup2(own, i);
  }
  if (!strcmp(step, "closefrom")) closefrom(3);
  if (!strcmp(step, "close_range")) close_range(3, ~0U, 0);
  if (strstr(step, "close")) assert(fcntl(own, F_GETFD) < 0);
  if (!strcmp(step, "user") && !geteuid()) assert(setuid(NOBODY) == 0);
  if (!strcmp(step, "jail") && !geteuid()) assert(chroot("/dev") == 0);
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++) take_step(arguments[i]);
  char *volatile block = malloc(4);
  block[4] = 0;
}
