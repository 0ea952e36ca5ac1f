// The leak check at exit reports unreachable blocks, and no others.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=guard=1:symbolize=0 %t
// RUN: env VPTRSAN_OPTIONS=detect_leaks=0 not %t local | grep '0 when right, 0 when wrong'
// A tracer does not get in its way.
// RUN: gdb -nx -batch -ex 'set follow-fork-mode child' -ex run --args %t busy_threads 2>&1 | FileCheck %s --check-prefix=GDB --implicit-check-not='could not run'
// GDB: exited normally
#include "../support/cases.h"
#include <csignal>
#include <cstdint>
#include <poll.h>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

// Copies of the pointer are left all over the dead part of the stack.
CASE(local) {
  char *text = strdup("hello");
  sink = snprintf(nullptr, 0, "%10s", text);
  if (!wrong) free(text);
}
// CHECK-LABEL: case local:
// CHECK: ERROR: VptrSanitizer: memory-leak
// CHECK: Direct leak of 6 byte(s) in 1 object(s) allocated from:
// CHECK-NEXT: #0 {{.*}} in local(int) {{.*}}found.cpp:[[@LINE-7]]

// The frames that held the pointers were left without a return.
__attribute__((noinline)) static void load(int wrong) {
  void *blocks[] = {malloc(9)};
  kept = blocks;
  if (!wrong) free(*static_cast<void **>(kept));
  throw 1;
}
CASE(thrown_past) {
  for (int i = 0; i < ten; i++) try {
      load(wrong);
    } catch (int) {
    }
}
// CHECK-LABEL: case thrown_past:
// CHECK: Direct leak of 90 byte(s) in 10 object(s) allocated from:

struct Squad {
  virtual ~Squad() { free(members); }
  void *members = malloc(100);
};
CASE(grouped) {
  for (int i = 0; i < ten; i++) {
    kept = new Squad;
    if (!wrong) delete static_cast<Squad *>(kept);
  }
  kept = nullptr;
}
// CHECK-LABEL: case grouped:
// CHECK: Direct leak of 160 byte(s) in 10 object(s) of class Squad allocated from:
// CHECK: Indirect leak of 1000 byte(s) in 10 object(s) allocated from:
// CHECK: SUMMARY: VptrSanitizer: 1160 byte(s) leaked in 20 allocation(s).

static void leak_if(int wrong) {
  kept = malloc(77);
  if (wrong) kept = nullptr;
}

CASE(disguised) {
  static volatile struct __attribute__((packed)) {
    char kind;
    void *packed;
    uintptr_t tagged;
  } holder;
  holder.packed = static_cast<char *>(malloc(100)) + 50;
  holder.tagged = reinterpret_cast<uintptr_t>(malloc(10)) | 0xfff8UL << 48;
  *static_cast<void *volatile *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = malloc(20);
  leak_if(wrong);
}
// CHECK-LABEL: case disguised:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

CASE(exit_from_a_call) {
  void *volatile on_stack = malloc(10);
  void *in_register = malloc(10);
  leak_if(wrong);
  void (*volatile leave)(int) = exit;
  leave(0);
  free(on_stack), peek(in_register);
}
// CHECK-LABEL: case exit_from_a_call:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

// The scheduler's frame is live, although it lies below the stack pointer.
__attribute__((noinline)) static void schedule(ucontext_t *fiber) {
  void *volatile queue = malloc(10);
  ucontext_t host;
  swapcontext(&host, fiber);
  free(queue);
}
CASE(exit_from_a_fiber) {
  char stack[1 << 17];
  static ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  makecontext(&fiber, [] { exit(0); }, 0);
  if (wrong)
    for (int i = 0; i < ten; i++) leak_if(wrong);
  schedule(&fiber);
}
// CHECK-LABEL: case exit_from_a_fiber:
// CHECK: SUMMARY: VptrSanitizer: {{[0-9]+}} byte(s) leaked

__attribute__((noinline)) static void interrupt() {
  void *volatile held = malloc(10);
  raise(SIGUSR1);
  free(held);
}
VALID(exit_from_a_signal_stack) {
  char memory[1 << 17];
  const stack_t stack = {memory, 0, sizeof memory};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) { exit(0); };
  sigaction(SIGUSR1, &action, nullptr);
  interrupt();
}

// The program has no signal stack of its own, and the only pointer is in an interrupted register.
VALID(exit_from_the_runtimes_signal_stack) {
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) { __asm__ volatile("xor %%r12d, %%r12d\n xor %%edi, %%edi\n and $-16, %%rsp\n call exit@PLT" : : : "memory"); };
  sigaction(SIGILL, &action, nullptr);
  __asm__ volatile("and $-16, %%rsp\n mov $10, %%edi\n call malloc@PLT\n mov %%rax, %%r12\n ud2" : : : "memory");
}

static thread_local void *volatile cache;
static pthread_barrier_t started;

template <class Work> static pthread_t start(Work work) {
  static Work copy = work;
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *nothing) { return copy(), nothing; }, nullptr);
  return thread;
}

// The same on a later thread, whether that one exits or stands by.
static void run_fiber_on_a_thread(void (*body)()) {
  pthread_barrier_init(&started, nullptr, 2);
  start([body] {
    char stack[1 << 17];
    static ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    makecontext(&fiber, body, 0);
    schedule(&fiber);
  });
  pthread_barrier_wait(&started);
}
VALID(exit_from_a_threads_fiber) {
  run_fiber_on_a_thread([] { exit(0); });
}
VALID(exit_beside_a_fiber) {
  run_fiber_on_a_thread([] { pthread_barrier_wait(&started), pause(); });
}

VALID(fiber_with_many_arguments) {
  static ucontext_t host, fiber;
  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &host;
  const auto body = +[](int a, int b, int c, int d, int e, int f, int g) { sink = a + b + c + d + e + f + g; };
  makecontext(&fiber, reinterpret_cast<void (*)()>(body), 7, 1, 2, 4, 8, 16, 32, 64);
  swapcontext(&host, &fiber);
  REQUIRE(sink == 127);
}

CASE(finished_thread) {
  cache = malloc(10);
  const auto work = [wrong] {
    cache = malloc(33);
    if (!wrong) free(cache);
  };
  pthread_join(start(work), nullptr);
}
// CHECK-LABEL: case finished_thread:
// CHECK: SUMMARY: VptrSanitizer: 33 byte(s) leaked in 1 allocation(s).

// One is asleep with every signal blocked, and must not see its call fail. The others allocate.
CASE(busy_threads) {
  pthread_barrier_init(&started, nullptr, 4);
  start([] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    cache = malloc(10);
    void *volatile mine = malloc(10);
    pthread_barrier_wait(&started);
    poll(nullptr, 0, -1);
    free(mine), abort();
  });
  for (int i = 0; i < 2; i++) start([] {
    pthread_barrier_wait(&started);
    for (int size = 1;; size = size % 5000 + 7) {
      void *volatile block = malloc(size);
      free(realloc(block, 100));
    }
  });
  pthread_barrier_wait(&started);
  leak_if(wrong);
}
// CHECK-LABEL: case busy_threads:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

// The first thread's stack has no guard, so the second's joins its mapping.
CASE(joined_stacks) {
  pthread_barrier_init(&started, nullptr, 3);
  const auto hold = [](void *) -> void * {
    void *volatile mine = malloc(10);
    pthread_barrier_wait(&started);
    pause();
    return mine;
  };
  pthread_attr_t unguarded;
  pthread_attr_init(&unguarded);
  pthread_attr_setguardsize(&unguarded, 0);
  pthread_t thread;
  pthread_create(&thread, &unguarded, hold, nullptr);
  pthread_create(&thread, nullptr, hold, nullptr);
  pthread_barrier_wait(&started);
  leak_if(wrong);
}
// CHECK-LABEL: case joined_stacks:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

CASE(interface) {
  kept = malloc(10);
  *static_cast<void **>(kept) = malloc(10);
  __lsan_ignore_object(kept);
  __lsan_disable();
  kept = malloc(10);
  __lsan_enable();
  leak_if(wrong);
  REQUIRE(__lsan_do_recoverable_leak_check() == wrong);
  __lsan_do_leak_check();
  leak_if(1); // The last check has been made.
}
// CHECK-LABEL: case interface:
// CHECK-COUNT-2: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

extern "C" const char *__lsan_default_suppressions() { return "leak:known_leak"; }
__attribute__((noinline)) static void known_leak(void *held) { *static_cast<void *volatile *>(malloc(8)) = held; }
CASE(suppressed) {
  known_leak(malloc(10));
  leak_if(wrong);
}
// CHECK-LABEL: case suppressed:
// CHECK: SUMMARY: VptrSanitizer: 77 byte(s) leaked in 1 allocation(s).

VALID(no_address_space) {
  const rlimit limit = {1 << 30, 1 << 30};
  setrlimit(RLIMIT_AS, &limit);
}

VALID(no_descriptors) {
  const rlimit limit = {3, 3};
  setrlimit(RLIMIT_NOFILE, &limit);
  leak_if(1);
}
// The driver has joined stderr to stdout, and names a case after its first run.
// CHECK-LABEL: case no_address_space:
// CHECK-NEXT: the leak check could not run, because /proc/self/maps cannot be opened
