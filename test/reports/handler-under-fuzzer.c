// Under libFuzzer, the program's SIGSEGV handler gets its faults, and a crash still gets a report.
// RUN: rm -rf %t && mkdir %t && cd %t && %vptrsan_cc -g -fsanitize=fuzzer %s -o fuzzer
// RUN: env INSTALL=early ./fuzzer -runs=10 && env INSTALL=late ./fuzzer -runs=10
// DEFINE: %{crash} = ./fuzzer -runs=10 -exact_artifact_path=saved 2>&1 | FileCheck %s --implicit-check-not="deadly signal" --implicit-check-not=DEADLY && rm saved
// RUN: not env INSTALL=never %{crash}
// RUN: not env INSTALL=late GIVE_UP=chain %{crash}
// RUN: not env INSTALL=late GIVE_UP=abort %{crash}
// RUN: not env INSTALL=early GIVE_UP=raise %{crash}
// RUN: not env INSTALL=late VPTRSAN_OPTIONS=handle_segv=2 %{crash}
// RUN: not env INSTALL=late ASAN_OPTIONS=allow_user_segv_handler=0 %{crash}
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  PAGE = 4096
};
static char *page;
static struct sigaction previous;

static int is_set(const char *name, const char *value) {
  const char *found = getenv(name);
  return found && !strcmp(found, value);
}

static void on_fault(int signal_number, siginfo_t *info, void *context) {
  if (is_set("GIVE_UP", "chain")) previous.sa_sigaction(signal_number, info, context);
  if (is_set("GIVE_UP", "abort")) abort();
  if (is_set("GIVE_UP", "raise")) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
  }
  mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

static void install_if(const char *when) {
  if (is_set("INSTALL", when))
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &previous);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  install_if("early");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!page) {
    page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    install_if("late");
  }
  mprotect(page, PAGE, PROT_NONE);
  *(volatile char *)page = 1; // CHECK: SUMMARY: VptrSanitizer: SEGV {{.*}}.c:[[@LINE]]
  return 0;
}
