// Polymorphic locals, parameters and promises that live in coroutine frames across suspensions.
// KIND: none
// FLAGS: -std=c++20
#include <coroutine>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
template <class T> [[gnu::noinline]] T *opaque(T *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

static int live;

struct Source {
  Source() { ++live; }
  Source(const Source &) { ++live; }
  virtual ~Source() { --live; }
  virtual int value() const { return 1; }
};

struct Doubled : Source {
  int value() const override { return 2; }
};

struct Task {
  struct promise_type : Source {
    const Source *current = this;
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(const Source &source) {
      current = &source;
      return {};
    }
    void return_void() { current = this; }
    void unhandled_exception() { CHECK(false); }
  };
  std::coroutine_handle<promise_type> handle;
  ~Task() { handle.destroy(); }
  int next() {
    handle.resume();
    return opaque(handle.promise().current)->value();
  }
};

static Task produce(Doubled parameter) {
  char scratch[40] = {};
  for (int i = 0; i < 2; ++i) {
    Source local;
    opaque(scratch)[39 - i] = 1;
    co_yield local;
    co_yield Doubled();
    co_yield parameter;
  }
  CHECK(scratch[38] + scratch[39] == 2);
}

int main() {
  const int totals[] = {0, 1, 3, 5, 6, 8, 10, 11};
  for (int steps = 0; steps < 8; ++steps) {
    Task task = produce({});
    int total = 0;
    for (int i = 0; i < steps; ++i) total += task.next();
    CHECK(total == totals[steps]);
  }
  CHECK(live == 0);
}
