// Under LTO, the linker may keep the inline variables and vtables of a file that was built without
// it. The program must link, and an uninstrumented copy must get no redzone.
// RUN: %plain_cxx -std=c++17 -O2 -DFIRST -c %s -o %t.plain.o
// RUN: %vptrsan_cxx -std=c++17 -O2 -DFIRST -c %s -o %t.checked.o
// DEFINE: %{link} = %vptrsan_cxx -std=c++17 -O2 -o %t
// RUN: %{link} -fuse-ld=lld -flto %t.plain.o %s && %t | FileCheck %s -DN=0
// RUN: %{link} -fuse-ld=lld -flto=thin %t.plain.o %s && %t | FileCheck %s -DN=0
// RUN: %{link} -fuse-ld=lld -flto %t.checked.o %s && %t | FileCheck %s -DN=3
// RUN: %{link} -fuse-ld=lld -flto=thin %t.checked.o %s && %t | FileCheck %s -DN=3
// RUN: %{link} -flto %t.plain.o %s && %t | FileCheck %s -DN=0
// RUN: %{link} -flto=thin %t.plain.o %s && %t | FileCheck %s -DN=0
// Without full LTO, all the entries of a table are of one kind, which GNU ld needs here.
// RUN: ld -r --force-group-allocation %t.checked.o -o %t.partial.o
// CHECK: [[N]] redzones, sum 8
#include <cstdio>
#include <sanitizer/asan_interface.h>
#include <vector>

// Only the initializer of `logger` refers to this vtable.
struct Logger {
  Logger() : lines(puts("started") >= 0) {}
  virtual int count() { return lines; }
  int lines;
};
inline Logger logger;
inline long table[4] = {1, 2, 3, 4};
inline std::vector<int> sizes(2);
inline long *counters() {
  static long kept[4] = {1};
  return kept;
}

#ifdef FIRST
long sum() { return logger.lines + table[3] + counters()[0] + static_cast<long>(sizes.size()); }
#else
long sum();

int main() {
  int redzones = 0;
  for (const void *end : std::initializer_list<const void *>{&table + 1, &sizes + 1, counters() + 4})
    redzones += __asan_address_is_poisoned(end);
  printf("%d redzones, sum %ld\n", redzones, sum());
}
#endif
