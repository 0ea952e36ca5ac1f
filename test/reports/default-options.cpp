// A program supplies defaults, which the environment overrides. Its functions run before any
// constructor, and may still allocate and have checked locals.
// RUN: %vptrsan_cxx -g %s -o %t
// RUN: %status 12 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY --implicit-check-not=ERROR
// RUN: %status 13 env ASAN_OPTIONS=exitcode=13 %t
// RUN: %status 1 env EXTRA=guards=1 %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: __vptrsan_default_options: unknown option 'guards'
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vptrsan/vptrsan.h>

extern "C" const char *__asan_default_options() { return "print_summary=0:exitcode=11:verbosity=0"; }
extern "C" const char *__lsan_default_suppressions() { return "leak:forget\n"; }

const char *__vptrsan_default_options() {
  char text[64];
  std::snprintf(text, sizeof text, "exitcode=%d:halt_on_error=0:%s", 12, std::getenv("EXTRA") ? std::getenv("EXTRA") : "");
  static const char *const copy = strdup(text);
  return copy;
}

static void forget() { static_cast<char *>(std::malloc(40))[0] = 0; }

int main() {
  forget();
  char *block = new char[4];
  block[4] = 0;
  // CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
  delete[] block;
}
