// A frame that is left without a return leaves stale poison. That causes no report, and checks go on working.
// RUN: %vptrsan_cxx -O0 %s -o %t && env VPTRSAN_OPTIONS=symbolize=0 %t | FileCheck %s
// RUN: %vptrsan_cxx -O2 %s -o %t && env VPTRSAN_OPTIONS=symbolize=0 %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=symbolize=0:detect_stack_use_after_return=auto %t | FileCheck %s
// CHECK-COUNT-14: ERROR: VptrSanitizer: stack-buffer-overflow
// CHECK-NOT: Sanitizer: {{.*}} on address
#include "../support/cases.h"
#include <csetjmp>
#include <csignal>
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
  ROUNDS = 300,
  STACK_BYTES = 1 << 18
};

// Piles up guarded frames of each kind, and then calls `leave`.
static void dive(void (*leave)(), int depth = 8) {
  char fixed[40], variable[ten + depth];
  poke(kept = fixed), poke(variable);
  {
    char scoped[24];
    poke(scoped);
  }
  depth ? dive(leave, depth - 1) : leave();
  peek(fixed), peek(variable);
}

// Code without checks lends checked code a buffer that lies where those frames were.
__attribute__((disable_sanitizer_instrumentation, noinline)) static void reuse() {
  char buffer[8192];
  for (size_t at = 0; at < sizeof buffer; at += 200) poke(buffer, at);
  memset(kept = buffer, 0, sizeof buffer - ten);
  snprintf(buffer, sizeof buffer, "%8000d", ten);
}

__attribute__((noinline)) static void finish(int wrong) {
  reuse();
  char last[10];
  poke(last, 9 + wrong);
}

CASE(exception) {
  for (int i = 0; i < ROUNDS; i++) try {
      dive([] { throw 1; });
    } catch (int) {
      reuse();
    }
  finish(wrong);
}

static sigjmp_buf back;
CASE(long_jump) {
  for (volatile int i = 0; i < ROUNDS; i = i + 1)
    if (!sigsetjmp(back, 0)) dive([] { siglongjmp(back, 1); });
  finish(wrong);
}

static void *builtin_back[5];
CASE(builtin_jump) {
  if (!__builtin_setjmp(builtin_back)) dive([] { __builtin_longjmp(builtin_back, 1); });
  finish(wrong);
}

CASE(from_vfork) {
  for (volatile int i = 0; i < 20; i = i + 1) {
    if (!vfork()) dive([] { _exit(0); });
    wait(nullptr);
    reuse();
  }
  finish(wrong);
}

CASE(signal_stack) {
  static char memory[STACK_BYTES];
  const stack_t stack = {memory, 0, sizeof memory};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) { dive([] { siglongjmp(back, 1); }); };
  sigaction(SIGUSR1, &action, nullptr);
  if (!sigsetjmp(back, 1)) dive([] { raise(SIGUSR1); });
  action.sa_handler = [](int) { finish(sink); };
  sigaction(SIGUSR1, &action, nullptr);
  reuse();
  sink = 0;
  raise(SIGUSR1);
  memset(kept = memory, 0, sizeof memory);
  sink = wrong;
  raise(SIGUSR1);
}

// The handler may strike at any instruction, even while dead frames are being reclaimed.
CASE(timer_signals) {
  static volatile int ticks, may_leave;
  signal(SIGALRM, [](int) {
    char blank[500] = "";
    static void *volatile escaped;
    peek(escaped = blank);
    ticks = ticks + 1;
    if (may_leave && ticks % 3 == 0) may_leave = 0, siglongjmp(back, 1);
  });
  const itimerval often = {{0, 100}, {0, 100}}, never = {};
  setitimer(ITIMER_REAL, &often, nullptr);
  while (ticks < 3000)
    if (!sigsetjmp(back, 1)) may_leave = 1, dive([] {}, 30), may_leave = 0;
  setitimer(ITIMER_REAL, &never, nullptr);
  finish(wrong);
}

template <class Work> static void in_thread(Work work, bool cancels = false) {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *call) { return (*static_cast<Work *>(call))(), call; }, &work);
  if (cancels) pthread_cancel(thread);
  pthread_join(thread, nullptr);
}

// The next thread gets the same stack.
CASE(cancellation) {
  for (int i = 0; i < 20; i++) {
    in_thread([] { dive([] { pause(); }); }, true);
    in_thread([] { reuse(), dive([] { pthread_exit(nullptr); }); });
  }
  in_thread([=] { finish(wrong); });
}

static ucontext_t host, fiber;
static bool has_hooks;
static const void *host_bottom;
static size_t host_size;

static void resume() {
  void *saved = nullptr;
  if (has_hooks) __sanitizer_start_switch_fiber(&saved, fiber.uc_stack.ss_sp, STACK_BYTES);
  swapcontext(&host, &fiber);
  if (has_hooks) __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
}

static void yield() {
  void *saved = nullptr;
  if (has_hooks) __sanitizer_start_switch_fiber(&saved, host_bottom, host_size);
  swapcontext(&fiber, &host);
  if (has_hooks) __sanitizer_finish_switch_fiber(saved, &host_bottom, &host_size);
}

static void start_fiber(void *stack, void (*body)(int), int wrong, size_t size = STACK_BYTES) {
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, size};
  fiber.uc_link = &host;
  makecontext(&fiber, reinterpret_cast<void (*)()>(body), 1, wrong);
  resume();
}

// Each fiber is dropped while suspended, and its stack goes to the next, or becomes plain data.
static void drop_fibers(int wrong) {
  void *stack = malloc(STACK_BYTES);
  for (int i = 0; i < ROUNDS; i++) {
    start_fiber(stack, [](int) { reuse(), dive(yield); }, 0);
    if (i % 100 == 0) memset(stack, 0, STACK_BYTES);
  }
  start_fiber(stack, finish, wrong);
  free(stack);
}

CASE(fibers) { drop_fibers(wrong); }
CASE(fibers_with_hooks) {
  has_hooks = true;
  drop_fibers(wrong);
}

// The fibers' stack is itself a guarded local, on the real stack or on the fake stack.
static void drop_fibers_in(char *stack, size_t size, int wrong) {
  for (size_t skew = 0; skew < 64; skew += 16) {
    start_fiber(stack, [](int) { dive(yield); }, 0, size - skew);
    memset(kept = stack, 0, size);
    start_fiber(stack, [](int) { dive(yield); }, 0, size - skew);
    for (size_t at = size; at--;) poke(stack, at);
    start_fiber(stack, [](int) { dive(yield); }, 0, size - skew);
    for (size_t at = 0; at < size; at++) poke(stack, at);
  }
  poke(stack, size - 1 + wrong);
}

CASE(fibers_in_large_local) {
  char stack[STACK_BYTES];
  drop_fibers_in(stack, sizeof stack, wrong);
}

CASE(fibers_in_small_local) {
  char stack[1 << 15];
  drop_fibers_in(stack, sizeof stack, wrong);
}

CASE(fibers_in_variable_array) {
  char stack[STACK_BYTES + ten];
  drop_fibers_in(stack, sizeof stack, wrong);
}

// The thread that began each frame has ended, and others have had its fake stack since.
CASE(fiber_changes_threads) {
  void *stack = malloc(STACK_BYTES);
  const auto body = [](int wrong) {
    char mine[10] = "mine";
    kept = mine;
    for (int i = 0; i < 10; i++) dive(yield);
    REQUIRE(!strcmp(mine, "mine"));
    poke(mine, 9 + wrong);
  };
  in_thread([=] { start_fiber(stack, body, wrong); });
  for (int i = 0; i < 10; i++) in_thread([] {
    for (int j = 0; j < ROUNDS; j++) dive([] {});
    resume();
  });
  free(stack);
}

// A coroutine library that shares one stack copies frames out and in again.
CASE(copied_stack) {
  char *stack = static_cast<char *>(malloc(STACK_BYTES)), *copy = static_cast<char *>(malloc(STACK_BYTES));
  start_fiber(stack, [](int wrong) { dive(yield), finish(wrong); }, wrong);
  const ucontext_t suspended = fiber;
  memcpy(copy, stack, STACK_BYTES);
  start_fiber(stack, [](int) { for (int i = 0; i < ROUNDS; i++) dive(reuse); }, 0);
  memcpy(stack, copy, STACK_BYTES);
  fiber = suspended;
  resume();
  free(stack), free(copy);
}
