// Each misuse of a local is reported with the variable, its function and its declaration.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=detect_stack_use_after_return=1 %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=detect_stack_use_after_return=1 %t | FileCheck %s
#include "../support/cases.h"
#include <alloca.h>
#include <ucontext.h>
#include <csetjmp>
#include <functional>
#include <pthread.h>

CASE(overflow) {
  char first[10];
  char second[10];
  poke(first), poke(second, 9 + wrong);
}
// CHECK-LABEL: case overflow:
// CHECK: ERROR: VptrSanitizer: stack-buffer-overflow
// CHECK: WRITE of size 1
// CHECK: 0 bytes after the 10-byte local variable 'second' in the frame of overflow(int), declared at bugs.cpp:[[@LINE-6]].

CASE(underflow) {
  alignas(256) char aligned[10];
  peek(aligned, -wrong);
}
// CHECK-LABEL: case underflow:
// CHECK: 1 byte before the 10-byte local variable 'aligned'

CASE(large) {
  char page[100000];
  poke(page, 99999 + wrong);
}
// CHECK-LABEL: case large:
// CHECK: 0 bytes after the 100000-byte local variable 'page'

CASE(from_alloca) {
  poke(alloca(ten + 22), 31 + wrong);
}
// CHECK-LABEL: case from_alloca:
// CHECK: 0 bytes after an unnamed 32-byte local in the frame of from_alloca(int)

CASE(variable_length) {
  for (int size = ten; size <= 30; size += 10) {
    char array[size];
    poke(array, size - 1 + (wrong && size == 30));
  }
}
// CHECK-LABEL: case variable_length:
// CHECK: 0 bytes after the 30-byte local variable 'array' {{.*}} bugs.cpp:[[@LINE-5]].

CASE(scope) {
  {
    int counter = ten;
    peek(kept = &counter);
  }
  if (wrong) peek(kept);
}
// CHECK-LABEL: case scope:
// CHECK: ERROR: VptrSanitizer: stack-use-after-scope
// CHECK: 0 bytes inside the 4-byte local variable 'counter' {{.*}} bugs.cpp:[[@LINE-7]].

__attribute__((noinline)) static void lend() {
  char name[10];
  kept = name;
}
CASE(returned) {
  lend();
  void *stale = kept;
  for (int i = 0; i < 1000; i++) lend();
  if (wrong) poke(stale);
}
// CHECK-LABEL: case returned:
// CHECK: ERROR: VptrSanitizer: stack-use-after-return
// CHECK: the 10-byte local variable 'name' in the frame of lend(), declared at bugs.cpp:[[@LINE-11]].

__attribute__((noinline)) static void lend_aligned() {
  alignas(512) char line[10];
  poke(kept = line);
  REQUIRE(reinterpret_cast<size_t>(kept) % 512 == 0);
}
CASE(returned_aligned) {
  for (int i = 0; i < 1000; i++) lend(), lend_aligned();
  if (wrong) poke(kept);
}
// CHECK-LABEL: case returned_aligned:
// CHECK: ERROR: VptrSanitizer: stack-use-after-return
// CHECK: local variable 'line'

static volatile size_t user_data;
__attribute__((noinline)) static void submit() {
  struct {
    int file, result;
  } request = {};
  request.file = ten;
  user_data = reinterpret_cast<size_t>(&request) | 1;
}
CASE(returned_as_a_number) {
  submit();
  if (wrong) poke(reinterpret_cast<void *>(user_data - 1));
}
// CHECK-LABEL: case returned_as_a_number:
// CHECK: ERROR: VptrSanitizer: stack-use-after-return

CASE(edge_of_the_redzone) {
  char cells[32];
  poke(kept = cells, wrong ? -32 : 0);
}
// CHECK-LABEL: case edge_of_the_redzone:
// CHECK: ERROR: VptrSanitizer: stack-buffer-overflow
// CHECK: 32 bytes before the 32-byte local variable 'cells'

CASE(from_another_thread) {
  char shared[10];
  const auto work = [](void *byte) { return poke(byte), byte; };
  pthread_t thread;
  pthread_create(&thread, nullptr, work, shared + 9 + wrong);
  pthread_join(thread, nullptr);
}
// CHECK-LABEL: case from_another_thread:
// CHECK: thread T1
// CHECK: 0 bytes after the 10-byte local variable 'shared'

// libc keeps no frame pointers.
CASE(beyond_libc) {
  char array[ten];
  kept = array + 9 + wrong;
  int items[2] = {};
  qsort(items, 2, sizeof items[0], [](const void *, const void *) { return poke(kept), 0; });
}
// CHECK-LABEL: case beyond_libc:
// CHECK: 0 bytes after the 10-byte local variable 'array' in the frame of beyond_libc(int)

// The call has overwritten the return address by the time it is checked.
CASE(smashed) {
  char text[ten];
  sprintf(text, "%*d", wrong ? 200 : 9, 1);
  peek(text);
}
// CHECK-LABEL: case smashed:
// CHECK: WRITE of size 201
// CHECK: 0 bytes after the 10-byte local variable 'text'

CASE(after_throw) {
  char survivor[10];
  try {
    if (ten) throw 1;
  } catch (int) {
  }
  static jmp_buf back;
  if (!setjmp(back)) longjmp(back, 1);
  poke(survivor, 9 + wrong);
}
// CHECK-LABEL: case after_throw:
// CHECK: 0 bytes after the 10-byte local variable 'survivor'

// The optimiser sees through these pointers, and accesses the variables directly.
CASE(direct_write_after_scope) {
  int *pointer;
  {
    int numbers[4];
    poke(pointer = numbers);
    pointer[1] = 1;
    peek(numbers);
  }
  if (wrong) pointer[1] = 2;
  peek(&wrong);
}
// CHECK-LABEL: case direct_write_after_scope:
// CHECK: ERROR: VptrSanitizer: stack-use-after-scope
// CHECK: local variable 'numbers'

CASE(direct_read_after_scope) {
  volatile int *pointer;
  {
    int number = 1;
    sink = *(pointer = &number);
  }
  if (wrong) sink = *pointer;
}
// CHECK-LABEL: case direct_read_after_scope:
// CHECK: ERROR: VptrSanitizer: stack-use-after-scope

// The optimiser moves a small closure as an integer.
__attribute__((noinline)) static std::function<int()> make_getter() {
  const int captured = ten;
  return [&] { return captured; };
}
CASE(closure_after_return) {
  const std::function<int()> getter = make_getter();
  if (wrong) sink = getter();
}
// CHECK-LABEL: case closure_after_return:
// CHECK: ERROR: VptrSanitizer: stack-use-after-return

// The frames of dropped fibers would fill the fake stack, if freeing their stacks did not end them.
static ucontext_t host, fiber;
__attribute__((noinline)) static void keep_local() {
  char local[40];
  poke(kept = local);
}
CASE(after_dropped_fibers) {
  for (int i = 0; i < 600; i++) {
    getcontext(&fiber);
    fiber.uc_stack = {malloc(32768), 0, 32768};
    makecontext(&fiber, [] { char held[900]; poke(kept = held), swapcontext(&fiber, &host), peek(held); }, 0);
    swapcontext(&host, &fiber);
    free(fiber.uc_stack.ss_sp);
  }
  keep_local();
  if (wrong) peek(kept);
}
// CHECK-LABEL: case after_dropped_fibers:
// CHECK: ERROR: VptrSanitizer: stack-use-after-return
