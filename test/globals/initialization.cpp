// The use of a global before its initializer has run is reported. The first file's initializers run
// first, and $USE chooses what they touch.
// RUN: %vptrsan_cxx -g -O0 -DFIRST -c %s -o %t.o && %vptrsan_cxx -g -O0 %t.o %s -o %t.0
// RUN: %vptrsan_cxx -g -O2 -DFIRST -c %s -o %t.o && %vptrsan_cxx -g -O2 %t.o %s -o %t.2
// RUN: env USE=harmless %t.0 && env USE=harmless %t.2
// RUN: env USE=map %status 1 %t.0 2>&1 | FileCheck %s -DNAME=registry
// RUN: env USE=map %status 1 %t.2 2>&1 | FileCheck %s -DNAME=registry
// RUN: env USE=stream %status 1 %t.0 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: env USE=constant %status 1 %t.2 2>&1 | FileCheck %s -DNAME=gravity
// RUN: env USE=same_file %status 1 %t.0 2>&1 | FileCheck %s -DNAME=later
// RUN: env USE=harmless ASAN_OPTIONS=check_initialization_order=true %status 1 %t.2 2>&1 | FileCheck %s -DNAME=isReady
// RUN: env USE=constant ASAN_OPTIONS=check_initialization_order=0 %t.2
// RUN: echo 'global:gravity=init' > %t.list
// RUN: %vptrsan_cxx -fvptrsan-ignorelist=%t.list %t.o %s -o %t.listed && env USE=constant %t.listed
// In the other order of the link, only strict_init_order finds fault with the use.
// RUN: %vptrsan_cxx -g %s %t.o -o %t.other && env USE=constant %t.other
// RUN: env USE=constant ASAN_OPTIONS=strict_init_order=1 %status 1 %t.other 2>&1 | FileCheck %s -DNAME=gravity
// CHECK: ERROR: VptrSanitizer: initialization-order-fiasco
// CHECK: to a global variable whose initializer has not run yet.
// CHECK: global variable '[[NAME]]', defined in {{.*}}initialization.cpp:{{[0-9]+}}.
// CALL: ERROR: VptrSanitizer: initialization-order-fiasco
// CALL: open() on a global variable whose initializer has not run yet.
// CALL: global variable 'journal', defined in {{.*}}initialization.cpp:{{[0-9]+}}.
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>

struct SpinLock {
  explicit SpinLock(int /*linker_initialized*/) {}
  int word;
};
struct Counter {
  Counter() : count(rand()) {}
  int count;
};
extern std::map<int, int> registry;
extern const double gravity;
extern std::ofstream journal;
extern bool isReady;
extern SpinLock spin;
extern std::mutex guard;
extern Counter later;
static bool uses(const char *what) { return !strcmp(getenv("USE"), what); }
static volatile double sink;

#ifdef FIRST
static int early = [] {
  if (uses("map"))
    registry[1] = 2;
  if (uses("stream"))
    journal.open("/dev/null");
  if (uses("constant"))
    sink = gravity;
  if (uses("harmless")) {
    const std::lock_guard<std::mutex> lock(guard);
    spin.word = 1;
    sink = isReady + reinterpret_cast<long>(&registry);
  }
  return 0;
}();
#else
static int before = uses("same_file") ? sink = later.count : 0;
std::map<int, int> registry;
const double gravity = rand() % 2 + 9.8;
bool isReady = rand() >= 0;
std::ofstream journal;
SpinLock spin(0);
std::mutex guard;
Counter later;
// This initializer mentions the next variable, but runs after that variable's own.
extern std::map<int, int> urgent;
static bool mentions = reinterpret_cast<long>(&urgent) == rand();
__attribute__((init_priority(101))) std::map<int, int> urgent = [] { return std::map<int, int>{{1, 2}}; }();
__attribute__((annotate("the program's own"))) int annotated = rand();
int main() { return registry.size() + mentions + !isReady + (gravity < 9) + (later.count < 0); }
#endif
