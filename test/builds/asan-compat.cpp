// -fvptrsan-asan-compat makes a project's AddressSanitizer annotations live.
// RUN: %vptrsan_cxx -g -O0 -Werror -fvptrsan-asan-compat %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -Werror -fvptrsan-asan-compat %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -Werror -fvptrsan-asan-compat -stdlib=libc++ %s -o %t && %t
// RUN: %vptrsan_cxx -fvptrsan-asan-compat -fvptrsan=objects %s -o %t && %t bug
// RUN: %vptrsan_cxx %s -o %t && %t bug
#include <sanitizer/asan_interface.h>
#include <vector>

static volatile char sink;

__attribute__((no_sanitize("address"))) static void scan(const char *slot) { sink = *slot; }

int main(int argc, char **) {
  std::vector<char> arena(32);
  arena.push_back(1);
  char *slot = arena.data();
  ASAN_POISON_MEMORY_REGION(slot, 16);
  scan(slot);
  if (argc == 1) ASAN_UNPOISON_MEMORY_REGION(slot, 16);
  sink = *static_cast<volatile char *>(slot);
  // CHECK: ERROR: VptrSanitizer: use-after-poison
  // CHECK: #0 {{.*}} main {{.*}}.cpp:[[@LINE-2]]
  // CHECK: #0 {{.*}} main {{.*}}.cpp:[[@LINE-6]]
}
