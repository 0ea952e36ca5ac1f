// Two modules' definitions of one variable are reported if they do harm.
// DEFINE: %{build} = %vptrsan_cxx -g -fPIC -shared -DLIBRARY -D$CASE %s -o %t.so && %vptrsan_cxx -g -D$CASE %s %t.so -o %t
// RUN: echo '%{build}' > %t.sh
// RUN: env CASE=SIZE sh %t.sh && %status 1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SIZE
// RUN: env ASAN_OPTIONS=detect_odr_violation=0 %t
// RUN: echo odr_violation:shared > %t.supp && env ASAN_OPTIONS=suppressions=%t.supp %t
// RUN: env CASE=TWICE sh %t.sh && %status 1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,TWICE
// RUN: env CASE=HARMLESS sh %t.sh && %t
// RUN: %vptrsan_cxx -fPIC -shared -DLIBRARY -DTWICE -Wl,-Bsymbolic %s -o %t.so && %vptrsan_cxx -DTWICE %s %t.so -o %t && %t
// CHECK: ERROR: VptrSanitizer: odr-violation
// SIZE: Two modules define 'shared', {{.*}} The definitions differ in size.
// TWICE: Two modules define 'shared', {{.*}} Each module constructs or destroys it.
// CHECK: .tmp has the {{[0-9]+}}-byte global variable 'shared', defined in {{.*}}odr.cpp:
// CHECK: .so has the {{[0-9]+}}-byte global variable 'shared', defined in {{.*}}odr.cpp:
#include <cstdlib>
#include <vector>

#if defined SIZE && defined LIBRARY
int shared[8];
#elif defined SIZE
int shared[4];
#elif defined TWICE
std::vector<int> shared(3);
#else
struct Axis {
  explicit Axis(int length) : length(length) {}
  int length;
};
int shared[4] = {1};
extern const Axis up(atoi("1"));
inline std::vector<int> merged(3);
#endif

int library();
#ifdef LIBRARY
int library() { return shared[1]; }
#else
int main() { return library(); }
#endif
