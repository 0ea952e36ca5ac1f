// The runtime needs libc alone, so a C program runs without a C++ library.
// RUN: llvm-readelf --needed-libs %lib/libvptrsan_core.so %lib/libvptrsan_heap.so > %t.needed
// RUN: grep libc.so %t.needed
// RUN: not grep -Ev '^ +(libc|ld-linux-x86-64|libvptrsan_core)\.so|^[^ ]|^$' %t.needed

// RUN: %vptrsan_cc -g -O1 %s -o %t && not %t 2>&1 | FileCheck %s
// RUN: ldd %t | FileCheck %s --check-prefix=LOADED --implicit-check-not=c++
// RUN: %plain_cc -g -O1 -fpass-plugin=%lib/VptrSanitizer.so %s -L%lib -lvptrsan -Wl,-rpath,%lib -o %t
// RUN: not %t 2>&1 | FileCheck %s
// RUN: ldd %t | FileCheck %s --check-prefix=LOADED --implicit-check-not=c++
// LOADED: libvptrsan_heap.so
#include <stdlib.h>

int main(void) {
  char *volatile block = malloc(8);
  free(block);
  return *block;
  // CHECK: ERROR: VptrSanitizer: heap-use-after-free
  // CHECK: #0 {{.*}} main {{.*}}c-only.c:[[@LINE-2]]
}
