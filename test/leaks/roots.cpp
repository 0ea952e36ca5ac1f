// Pointers in unusual places keep their blocks alive, and a real leak beside them is still found.
// RUN: %vptrsan_cxx -g -O1 -Wl,-z,now %s -o %t
// RUN: env VPTRSAN_OPTIONS=detect_stack_use_after_return=auto %t | FileCheck %s --implicit-check-not=SUMMARY
// RUN: env VPTRSAN_OPTIONS=detect_stack_use_after_return=1 %t | FileCheck %s --implicit-check-not=SUMMARY
#include "../support/cases.h"
#include <alloca.h>
#include <atomic>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>

static std::atomic<bool> is_ready;

__attribute__((noinline)) static void leak_if(int wrong) {
  kept = malloc(77);
  if (wrong) kept = nullptr;
}

__attribute__((noinline)) static void store_block(void *place) { *static_cast<void *volatile *>(place) = malloc(10); }

static void *map(size_t size, int protection, int flags, int file = -1) {
  void *pages = mmap(nullptr, size, protection, flags | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
  REQUIRE(pages != MAP_FAILED);
  return pages;
}

static void start(void *(*body)(void *), size_t stack_size = 1 << 20) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, body, nullptr) == 0);
  while (!is_ready) usleep(1000);
}

[[noreturn]] static void stand_by() {
  is_ready = true;
  for (;;) pause();
}

static void go_on_in_child() {
  if (!fork()) return;
  int status;
  wait(&status);
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 2);
}

CASE(sealed) {
  alignas(4096) static char data[4096] = {1};
  static void *block = aligned_alloc(4096, 4096);
  void *reservation = map(1L << 36, PROT_NONE, MAP_PRIVATE);
  mprotect(reservation, 4096, PROT_READ | PROT_WRITE);
  store_block(data), store_block(block), store_block(reservation);
  mprotect(data, 4096, PROT_READ), mprotect(block, 4096, PROT_NONE), mprotect(reservation, 4096, PROT_NONE);
  leak_if(wrong);
}
// CHECK-LABEL: case sealed:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

CASE(shared) {
  const int file = memfd_create("board", 0);
  REQUIRE(ftruncate(file, 4096) == 0);
  void *in_file = map(4096, PROT_READ | PROT_WRITE, MAP_SHARED, file);
  store_block(in_file), store_block(map(1L << 30, PROT_READ | PROT_WRITE, MAP_SHARED));
  mprotect(in_file, 4096, PROT_READ);
  go_on_in_child();
  leak_if(wrong);
}
// CHECK-LABEL: case shared:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

// The only pointer is in a register of a thread that the child does not have.
CASE(lost_thread) {
  start([](void *) -> void * {
    void *block = malloc(10);
    char *volatile below = static_cast<char *>(alloca(4096));
    memset(below, 0, 4096);
    is_ready = true;
    for (;;) __asm__ volatile("pause" : "+r"(block));
  });
  go_on_in_child();
  leak_if(wrong);
}
// CHECK-LABEL: case lost_thread:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

// Leaves about a kilobyte of the thread's stack.
template <void (*then)()> static void *fill_stack(void *) {
  pthread_attr_t attributes;
  void *low;
  size_t size;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  poke(alloca(static_cast<char *>(__builtin_frame_address(0)) - static_cast<char *>(low) - 1500));
  then();
  return nullptr;
}
CASE(stopped_on_full_stack) {
  start(fill_stack<stand_by>, 16384);
  leak_if(wrong);
}
// CHECK-LABEL: case stopped_on_full_stack:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

static void check_and_leave() { _exit(__lsan_do_recoverable_leak_check()); }
CASE(checked_from_full_stack) {
  leak_if(wrong);
  start(fill_stack<check_and_leave>, 16384);
}
// CHECK-LABEL: case checked_from_full_stack:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

// The switch leaves the unwinder a frame pointer that leads nowhere.
__attribute__((noinline)) static void schedule(char *top) {
  void *volatile queue = malloc(10);
  __asm__ volatile("mov %0, %%rsp\n mov $8, %%ebp\n call *%1" : : "D"(top), "S"(stand_by) : "memory");
  free(queue);
}
CASE(hand_switched_fiber) {
  start([](void *) -> void * {
    alignas(16) char stack[1 << 17];
    schedule(stack + sizeof stack);
    return nullptr;
  });
  leak_if(wrong);
}
// CHECK-LABEL: case hand_switched_fiber:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

// The dead part of an idle thread's stack hides nothing, even after an earlier check.
__attribute__((noinline)) static void leave_copy_deep_down() {
  void *words[2048] = {kept};
  asm volatile("" : : "r"(words) : "memory");
}
CASE(dead_part_of_idle_stack) {
  kept = malloc(77);
  start([](void *) -> void * { leave_copy_deep_down(), stand_by(); });
  REQUIRE(!__lsan_do_recoverable_leak_check());
  if (wrong) kept = nullptr;
}
// CHECK-LABEL: case dead_part_of_idle_stack:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

VALID(fork_without_handlers) {
  start([](void *) -> void * { stand_by(); });
  if (!_Fork()) return;
  wait(nullptr);
}
// CHECK: the leak check could not run, because a threaded program made this process by _Fork
