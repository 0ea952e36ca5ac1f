// A library's globals have redzones only while it is loaded. Another module's copy of a variable gets none.
// RUN: %vptrsan_cc -g -O2 -fPIC -shared %S/Inputs/library.c -o %t-linked.so
// RUN: %vptrsan_cc -g -O2 -fPIC -shared -Wl,-Bsymbolic %S/Inputs/library.c -o %t-plugin.so
// RUN: %vptrsan_cxx -g -O2 -fno-pic -no-pie %s %t-linked.so -o %t && env PLUGIN=%t-plugin.so %t | FileCheck %s
#include "../support/cases.h"
#include <cstdint>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>

extern "C" {
extern char table[10];
char *table_address();
char merged_at(int index);
char merged[100] = {1};
}

static char *load(void **plugin) {
  *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
  return static_cast<char *>(dlsym(*plugin, "table"));
}

CASE(reloaded) {
  void *plugin;
  load(&plugin);
  dlclose(plugin);
  poke(load(&plugin), 9 + wrong);
}
// CHECK-LABEL: case reloaded:
// CHECK: 0 bytes after the 10-byte global variable 'table', defined in {{.*}}library.c:1.

// The runtime does not see this mapping being made.
VALID(unloaded) {
  void *plugin;
  const uintptr_t page = reinterpret_cast<uintptr_t>(load(&plugin)) / 4096 * 4096;
  dlclose(plugin);
  REQUIRE(syscall(SYS_mmap, page, 4096L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0L) == static_cast<long>(page));
  for (int at = 0; at < 4096; at++) poke(reinterpret_cast<void *>(page), at);
}

VALID(copy_relocated) {
  REQUIRE(table_address() == table && !strcmp(table, "table"));
  poke(table, 9);
}

VALID(overridden) { sink = static_cast<unsigned char>(merged_at(50)); }
