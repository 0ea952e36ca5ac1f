// A conservative collector finds the locals that have moved to the fake stack.
// RUN: %vptrsan_cc -g -fvptrsan-asan-compat %s -o %t && env VPTRSAN_OPTIONS=detect_stack_use_after_return=1 %t
// RUN: %vptrsan_cc -g -O2 -fvptrsan-asan-compat %s -o %t && env VPTRSAN_OPTIONS=detect_stack_use_after_return=1 %t
#include <assert.h>
#include <sanitizer/asan_interface.h>

#define KEPT ((void *)0x5eed5eed5eed)

static void *handle, **stack_top, *volatile *volatile escaped;

__attribute__((noinline, no_sanitize("address"))) static int is_in_a_fake_frame(void *wanted) {
  for (void **word = __builtin_frame_address(0); word < stack_top; word++) {
    void *begin, *end;
    void **real = __asan_addr_is_in_fake_stack(handle, *word, &begin, &end);
    if (real > (void **)__builtin_frame_address(0) && real < stack_top)
      for (void **inner = begin; inner < (void **)end; inner++)
        if (*inner == wanted)
          return 1;
  }
  return 0;
}

__attribute__((noinline)) static void hold(void) {
  void *volatile roots[40] = {0};
  escaped = roots;
  escaped[39] = KEPT;
  assert(is_in_a_fake_frame(KEPT));
  assert(__asan_addr_is_in_fake_stack(handle, (void *)(roots + 39), NULL, NULL));
  assert(!__asan_addr_is_in_fake_stack(NULL, (void *)roots, NULL, NULL));
}

int main(void) {
  handle = __asan_get_current_fake_stack();
  stack_top = __builtin_frame_address(0);
  hold();
  assert(!is_in_a_fake_frame(KEPT));
  assert(!__asan_addr_is_in_fake_stack(handle, (void *)escaped, NULL, NULL));
  assert(!__asan_addr_is_in_fake_stack(handle, stack_top, NULL, NULL));
}
