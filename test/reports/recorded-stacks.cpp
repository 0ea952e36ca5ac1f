// A recorded stack may be short, but it holds no frame that libgcc's unwinder did not see at the time,
// and no frame out of order. Each way of reaching an event is tried from two callers, so that a stack
// which was remembered from the first would be wrong for the second.
//
// RUN: %vptrsan_cxx -g -O0 %s -o %t && env VPTRSAN_OPTIONS=halt_on_error=0:symbolize=0:exitcode=0 %t 2> %t.err | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && env VPTRSAN_OPTIONS=halt_on_error=0:symbolize=0:exitcode=0 %t 2> %t.err | FileCheck %s
// CHECK-NOT: wrong
// CHECK: 60 stacks are right
#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sanitizer/asan_interface.h>
#include <ucontext.h>
#include <unwind.h>
#include <vector>

#define NOINLINE __attribute__((noinline))

namespace {

using Stack = std::vector<uintptr_t>;
volatile int sink;
unsigned right;
std::array<char, 1 << 15> report;

// Returns the callers of the function that calls this.
NOINLINE Stack unwind() {
  Stack frames;
  _Unwind_Backtrace(
      [](_Unwind_Context *context, void *all) {
        static_cast<Stack *>(all)->push_back(_Unwind_GetIP(context) - 1);
        return _URC_NO_REASON;
      },
      &frames);
  return {frames.begin() + 2, frames.end()};
}

// The first recorded frame is the event's own, and the second must be the real caller. Code without frame
// pointers may hide some of the later ones.
void compare(const char *what, const Stack &recorded, const Stack &real) {
  bool is_right = recorded.size() >= 2 && recorded[1] == real[0];
  auto next = real.begin();
  for (size_t i = 1; is_right && i < recorded.size(); i++) {
    next = std::find(next, real.end(), recorded[i]);
    is_right = next++ != real.end();
  }
  right += is_right;
  if (!is_right) std::printf("wrong stack of %s\n", what);
}

Stack section_of_report(const char *title) {
  Stack frames;
  const char *start = std::strstr(report.data(), title);
  for (const char *end = start ? std::strchr(start, '\n') : nullptr; end && !std::strncmp(end, "\n    #", 6); end = std::strchr(end + 1, '\n'))
    frames.push_back(std::strtoul(std::strstr(end, "0x"), nullptr, 16));
  return frames;
}

Stack constructed, destroyed;

struct Witness {
  NOINLINE Witness() { constructed = unwind(); }
  NOINLINE virtual ~Witness() { destroyed = unwind(); }
  virtual void speak() { sink = 1; }
};

// Each instance makes its own report, where one function's would be taken for a repeat.
template <int N> NOINLINE void check_object(void *storage) {
  Witness *volatile object = new (storage) Witness;
  object->~Witness();
  report[0] = 0;
  object->speak();
  compare("a construction", section_of_report("was constructed"), constructed);
  compare("a destruction", section_of_report("was destroyed by"), destroyed);
}

NOINLINE void check_block() {
  void *volatile block = std::malloc(10);
  std::array<void *, 64> frames{};
  int thread = 0;
  const size_t depth = __asan_get_alloc_stack(block, frames.data(), frames.size(), &thread);
  Stack recorded;
  // A report ends the stack at the first address that is no code, and this does too.
  const Stack real = unwind();
  for (size_t i = 0; i < depth && (i == 0 || __sanitizer_get_module_and_offset_for_pc(frames[i], nullptr, 0, nullptr)); i++)
    recorded.push_back(reinterpret_cast<uintptr_t>(frames[i]));
  compare("an allocation", recorded, real);
  std::free(block);
}

template <int N> NOINLINE void events() {
  alignas(Witness) static std::array<char, sizeof(Witness)> pool;
  alignas(Witness) std::array<char, sizeof(Witness)> local;
  check_object<2 * N>(pool.data());
  check_object<2 * N + 1>(local.data());
  check_block();
  sink = N;
}

std::jmp_buf landing;

NOINLINE void descend(int depth, bool throws) {
  std::free(std::malloc(1));
  if (depth == 0 && throws) throw 1;
  if (depth == 0) std::longjmp(landing, 1); // NOLINT(cert-err52-cpp): it is what is tested.
  descend(depth - 1, throws);
  sink = depth;
}

ucontext_t home, fiber;

template <int N> NOINLINE void every_way() {
  if (!setjmp(landing)) descend(5, false); // NOLINT(cert-err52-cpp): it is what is tested.
  events<N>();

  try {
    descend(5, true);
  } catch (int) {
    events<N + 1>();
  }

  std::vector<char> stack(1 << 18);
  getcontext(&fiber);
  fiber.uc_stack = {stack.data(), 0, stack.size()};
  fiber.uc_link = &home;
  makecontext(&fiber, [] {
    swapcontext(&fiber, &home);
    events<N + 2>();
    sink = 0; }, 0);
  swapcontext(&home, &fiber);
  events<N + 3>();
  swapcontext(&home, &fiber);

  std::array<int, 2> numbers = {2, 1};
  std::qsort(numbers.data(), numbers.size(), sizeof(int), [](const void *, const void *) {
    events<N + 4>();
    sink = 0;
    return 0;
  });

  std::signal(SIGUSR1, [](int) {
    events<N + 5>();
    sink = 0;
  });
  std::raise(SIGUSR1);
}

} // namespace

int main() {
  __asan_set_error_report_callback([](const char *text) { std::snprintf(report.data(), report.size(), "%s", text); });
  every_way<0>();
  every_way<10>();
  std::printf("%u stacks are right\n", right);
}
