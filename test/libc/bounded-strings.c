// strlcpy is checked wherever a library offers it under glibc's symbol version, although the linker
// never takes it from the runtime.
// RUN: echo 'GLIBC_2.38 { strlcpy; };' > %t.map
// RUN: %plain_cc -fno-builtin -DLIBRARY -fPIC -shared -Wl,--version-script=%t.map %s -o %t.so
// RUN: %vptrsan_cc -g -fno-builtin %s %lib/libvptrsan_heap.so %t.so -o %t
// RUN: %t 1234567 && %status 1 %t 12345678 2>&1 | FileCheck %s
// CHECK: Write access by strlcpy outside a heap block.
// RUN: llvm-nm --dynamic --defined-only %lib/libvptrsan_heap.so | FileCheck %s --check-prefix=EXPORTS
// EXPORTS: strlcpy@GLIBC_2.38
#include <stdlib.h>

size_t strlcpy(char *to, const char *from, size_t size);

#ifdef LIBRARY
size_t strlcpy(char *to, const char *from, size_t size) {
  size_t length = 0;
  for (; from[length]; length++)
    if (length + 1 < size)
      to[length] = from[length];
  to[length < size ? length : size - 1] = 0;
  return length;
}
#else
int main(int count, char **arguments) {
  char *name = malloc(8);
  const size_t length = strlcpy(name, arguments[count - 1], 100);
  free(name);
  return length != 7;
}
#endif
