// Clang links libFuzzer's C++ library ahead of every input. Its operator new must not displace ours.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{check} = not ./harness -runs=0 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -g -w -fsanitize=fuzzer %s -o harness && %{check}
// RUN: %vptrsan_cxx -g -w -fsanitize=fuzzer-no-link -c %s -o harness.o
// RUN: %vptrsan_cc -Werror -fsanitize=fuzzer -Wl,--as-needed harness.o -o harness && %{check}
// RUN: env CXX=%plain_cxx cmake -G Ninja -DCMAKE_PREFIX_PATH=%{build} -DHARNESS=%s -S %S/Inputs/fuzzer -B .
// RUN: rm harness && cmake --build . -j1 && %{check}
// RUN: %vptrsan_cxx -fsanitize=fuzzer -stdlib=libstdc++ harness.o -o harness && %{check}
// RUN: %vptrsan_cxx -fsanitize=fuzzer -stdlib=libc++ harness.o -l:libstdc++.so.6 -o harness && %{check}
// RUN: %vptrsan_cxx -fsanitize=fuzzer -static-libstdc++ harness.o -o harness && %{check}
// RUN: llvm-readelf -d harness | not grep libstdc++
// RUN: env PKG_CONFIG_PATH=%{build}/lib/pkgconfig pkg-config --libs vptrsan > libs
// RUN: %plain_cxx -fsanitize=fuzzer harness.o @libs -o harness && %{check}
// With pkg-config's flags alone, a static C++ library's operator new is part of the program.
// RUN: %plain_cxx -fsanitize=fuzzer -static-libstdc++ harness.o @libs -o harness
// RUN: ./harness -runs=0 2>&1 | grep 'are not checked.*has its own operator new'
// RUN: %plain_cxx -fsanitize=fuzzer harness.o @libs -nostdlib++ -l:libstdc++.a -o harness && %{check}
#include <stddef.h>
#include <stdint.h>

static int *volatile scores;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t * /*data*/, size_t /*size*/) {
  scores = new int[3];
  delete scores; // NOLINT(clang-analyzer-unix.MismatchedDeallocator)
  return 0;
}
// CHECK: ERROR: VptrSanitizer: alloc-dealloc-mismatch
// CHECK: #0 {{.*}}fuzzer.cpp:[[@LINE-4]]
// CHECK: allocated by
// CHECK-NEXT: #0 {{.*}}fuzzer.cpp:[[@LINE-7]]
