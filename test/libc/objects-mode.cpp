// In objects mode, libc's stores are checked and its loads are not, until one file is in full mode.
// RUN: %vptrsan_cxx -g -O1 -fvptrsan=objects -c %s -o %t.o
// RUN: %vptrsan_cxx %t.o -o %t && %t read && not %t write 2>&1 | FileCheck %s -DACCESS=WRITE
// RUN: echo 'int in_full_mode(int *p) { return *p; }' | %vptrsan_cxx -c -xc - -o %t.full.o
// RUN: %vptrsan_cxx %t.o %t.full.o -o %t && not %t read 2>&1 | FileCheck %s -DACCESS=READ
#include <cstdlib>
#include <cstring>

int main(int, char **arguments) {
  static char buffer[9];
  const volatile size_t size = sizeof buffer;
  void *volatile block = calloc(size - 1, 1);
  if (arguments[1][0] == 'r')
    memcpy(buffer, block, size);
  else
    memcpy(block, buffer, size);
  free(block);
  return buffer[0];
}
// CHECK: heap-buffer-overflow
// CHECK: [[ACCESS]] of size 9
