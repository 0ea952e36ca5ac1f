// print_stats and heap_profile describe a heap that grows, shrinks and leaves some objects alive.
// RUN: %vptrsan_cxx -g %s -o %t
// RUN: env VPTRSAN_OPTIONS=print_stats=1 %t 2>&1 | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=print_stats=1:guard=1 %t 2>&1 | FileCheck %s
// CHECK: heap statistics
// CHECK-NEXT: 103{{[0-9]}} allocations and 1000 frees in {{[0-9]+}} ms: {{[0-9]+}} allocations per second
// CHECK-NEXT: Peak: 10{{[0-9][0-9][0-9][0-9][0-9]}} bytes. Live now: {{[0-9]+}} bytes.
// CHECK-NEXT: Overhead: {{[1-9][0-9]*}} bytes
// CHECK: up to 1024 B 1000 ####
// CHECK: by class:
// CHECK-NEXT: 20 objects 640 B Tank
// CHECK-NEXT: 10 objects 80 B Unit
//
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: env VPTRSAN_OPTIONS=heap_profile=massif.out %t && ms_print massif.out | FileCheck %s --check-prefix=PLOT
// PLOT: Detailed snapshots: {{.*}} (peak)
// PLOT: % (1,000,000B) 0x{{[0-9a-f]+}}: load_level() (heap.cpp:[[@LINE+19]])
// PLOT-NEXT: % (1,000,000B) 0x{{[0-9a-f]+}}: main (heap.cpp:
// RUN: env VPTRSAN_OPTIONS=heap_profile=each-%%p.out sh -c '%t; %t' && ls | grep -cx 'each-[0-9]*.out' | grep -x 2
// RUN: env VPTRSAN_OPTIONS=heap_profile=/dev/null/massif.out not %t 2>&1 | grep 'cannot write heap_profile=/dev/null/massif.out'
#include <cstdlib>
#include <unistd.h>

struct Unit {
  virtual ~Unit() = default;
};
struct Armed {
  virtual ~Armed() = default;
};
struct Tank : Unit, Armed {
  long armor[2];
};

static void *textures[1000];
static void load_level() {
  for (void *&texture : textures) texture = malloc(1000);
}

int main() {
  static Unit *units[30];
  load_level();
  for (void *texture : textures) free(texture);
  for (int i = 0; i < 30; i++) units[i] = i < 20 ? new Tank : new Unit;
  return chdir("/"); // The profile still goes where it was asked to.
}
