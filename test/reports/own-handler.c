// A program's SIGSEGV handler gets the faults that are its own, and never a page guard's.
// RUN: %plain_cc -g %s -o %t -pthread
// RUN: %vptrsan run %t 2>&1 | FileCheck %s --check-prefixes=CHECK,CLEAN --implicit-check-not=Sanitizer
// DEFINE: %{guarded} = 2>&1 | FileCheck %s --check-prefixes=CHECK,GUARD --implicit-check-not=swallowed
// RUN: %status 1 %vptrsan run %t sigaction %{guarded}
// RUN: %status 1 %vptrsan run --options guard_method=mprotect:handle_segv=0 %t sigaction %{guarded}
// RUN: %status 1 %vptrsan run %t signal %{guarded}
// RUN: %status 1 %vptrsan run %t blocked %{guarded}
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  PAGE = 4096
};
static char *volatile watched;
static volatile int faults;

static void swallow(int signal_number) {
  fprintf(stderr, "swallowed %d\n", signal_number);
  _exit(0);
}

// As a collector's write barrier does.
static void unprotect(int signal_number, siginfo_t *info, void *context) {
  if (info->si_addr != watched) swallow(signal_number);
  faults++;
  mprotect(watched, PAGE, PROT_READ | PROT_WRITE);
}

static void touch_protected(char *page) {
  watched = page;
  mprotect(page, PAGE, PROT_NONE);
  *watched = 1;
}

int main(int count, char **arguments) {
  struct sigaction before, now;
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO}, &before);
  if (!vfork()) signal(SIGSEGV, SIG_DFL), _exit(0); // As a launcher does before exec.
  sigaction(SIGSEGV, NULL, &now);
  touch_protected(mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  touch_protected(aligned_alloc(PAGE, PAGE));
  fprintf(stderr, "default %d, own %d, faults %d\n", before.sa_handler == SIG_DFL, now.sa_sigaction == unprotect, faults);
  // CHECK: default 1, own 1, faults 2
  if (count == 1) return puts("finished") < 0; // CLEAN: finished

  sigset_t all;
  sigfillset(&all);
  if (strcmp(arguments[1], "signal") == 0) signal(SIGSEGV, swallow);
  if (strcmp(arguments[1], "blocked") == 0) pthread_sigmask(SIG_BLOCK, &all, NULL);
  char *volatile block = malloc(16);
  block[16] = 1; // GUARD: SUMMARY: VptrSanitizer: heap-buffer-overflow {{.*}}.c:[[@LINE]]
}
