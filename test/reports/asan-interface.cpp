// AddressSanitizer's finer kinds, hooks and options work as its users expect.
// RUN: %vptrsan_cxx -w -g -fno-builtin -fvptrsan-check=pointer-pairs %s -o %t
// RUN: env ASAN_OPTIONS=report_style=asan:allocator_may_return_null=0:strict_string_checks=1 %t | FileCheck %s
// RUN: env ASAN_OPTIONS=soft_rss_limit_mb=200 %t soft_limit
// RUN: env ASAN_OPTIONS=hard_rss_limit_mb=200 not %t soft_limit | FileCheck %s --check-prefix=HARD
// HARD: hard rss limit exhausted (200Mb vs
// RUN: env ASAN_OPTIONS=handle_abort=1:handle_sigtrap=1 not %t signals | FileCheck %s --check-prefix=SIGNALS
// SIGNALS: ERROR: VptrSanitizer: ABRT
// SIGNALS: in signals
// SIGNALS: ERROR: VptrSanitizer: TRAP
#include "../support/cases.h"
#include <alloca.h>
#include <malloc.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

static const void *protected_block;
static size_t compared;
extern "C" {
const char *__asan_default_suppressions() { return "interceptor_name:strnlen\n"; }
void __sanitizer_report_error_summary(const char *summary) { dprintf(1, "own %s\n", summary); }
int __sanitizer_ignore_free_hook(const volatile void *block) { return block == protected_block; }
void __sanitizer_weak_hook_memcmp(void *, const void *, const void *, size_t n, int result) { compared = result ? n : 0; }
void __asan_on_error() { REQUIRE(__asan_get_report_bp() && __asan_get_report_sp()); }
}

CASE(dynamic) { poke(alloca(ten), 9 + wrong); }
// CHECK: own SUMMARY: AddressSanitizer: dynamic-stack-buffer-overflow
CASE(underflow) {
  char only[8];
  poke(only, -wrong);
}
// CHECK: own SUMMARY: AddressSanitizer: stack-buffer-underflow
CASE(overlap) {
  char text[32] = "text";
  strcpy(text + 5 - 3 * wrong, text);
}
// CHECK: own SUMMARY: AddressSanitizer: strcpy-param-overlap
CASE(negative) { memset(kept = malloc(8), 0, -wrong); }
// CHECK: own SUMMARY: AddressSanitizer: negative-size-param
CASE(product) { kept = calloc(wrong ? -1 : 1, 1000); }
// CHECK: own SUMMARY: AddressSanitizer: calloc-overflow
CASE(alignment) { sink = posix_memalign(const_cast<void **>(&kept), 16 + wrong, 8); }
// CHECK: own SUMMARY: AddressSanitizer: invalid-posix-memalign-alignment
CASE(usable_size) { sink = malloc_usable_size(static_cast<char *>(kept = malloc(8)) + wrong); }
// CHECK: own SUMMARY: AddressSanitizer: bad-malloc_usable_size
CASE(strict) {
  char text[2] = {'a', static_cast<char>(wrong)};
  kept = strchr(text, 'a');
}
// CHECK: own SUMMARY: AddressSanitizer: stack-buffer-overflow
CASE(pointer_pair) {
  static char one[4000], other[8];
  char *volatile end = wrong ? other : one + 4000;
  sink = end - one;
}
// CHECK: own SUMMARY: AddressSanitizer: invalid-pointer-pair

__attribute__((noinline)) static void adopt(void *block) { REQUIRE(__asan_update_allocation_context(block)); }
CASE(new_context) {
  adopt(kept = malloc(8));
  poke(kept, 7 + wrong);
}
// CHECK: allocated by thread T0 here:
// CHECK-NEXT: #0 {{.*}} in adopt

VALID(hooks) {
  REQUIRE(memcmp("abc", "abd", ten - 7) < 0 && compared == 3);
  protected_block = kept = malloc(8);
  free(kept);
  memset(kept, 'x', 8);
  sink = strnlen(static_cast<char *>(kept), 9);
}

VALID(soft_limit) {
  static void *blocks[400];
  if (!strstr(getenv("ASAN_OPTIONS"), "rss"))
    return;
  int count = 0;
  while (count < 400 && (blocks[count] = malloc(1 << 20)))
    memset(blocks[count++], 1, 1 << 20);
  REQUIRE(count > 100 && count < 250);
}

CASE(signals) {
  if (strstr(getenv("ASAN_OPTIONS"), "handle_abort"))
    wrong ? __builtin_debugtrap() : abort();
  exit(wrong);
}
