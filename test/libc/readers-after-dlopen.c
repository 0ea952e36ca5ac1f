// In objects mode, the functions that only read go straight to libc. They are checked again as soon as a
// library in full mode is loaded.
//
// RUN: %vptrsan_cc -g -O1 -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %vptrsan_cc -g -O1 -fno-builtin -fvptrsan=objects %s -o %t
// RUN: env VPTRSAN_OPTIONS=halt_on_error=0 %status 1 %t %t.so 2>&1 | FileCheck %s
//
// CHECK-NOT:     ERROR
// CHECK:         loading
// CHECK-COUNT-6: ERROR: VptrSanitizer: heap-use-after-free
#ifdef LIBRARY
int in_full_mode(const int *number) { return *number; }
#else
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void read_freed_text(void) {
  char *volatile text = strdup("text");
  free(text);
  // NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-security.insecureAPI.bcmp): it is the bug.
  if (strlen(text) != 4 || memchr(text, 'x', 4) != text + 2 || memcmp(text, "texu", 4) >= 0 ||
      bcmp(text, "text", 4) != 0 || strcmp(text, "tex") <= 0 || strncmp(text, "tea", 2) != 0)
    abort();
  // NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-security.insecureAPI.bcmp)
}

int main(int count, char **arguments) {
  read_freed_text();
  fputs("loading\n", stderr);
  if (count != 2 || !dlopen(arguments[1], RTLD_NOW)) abort();
  read_freed_text();
}
#endif
