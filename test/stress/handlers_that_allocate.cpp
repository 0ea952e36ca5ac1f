// Each thread's signal handler allocates, wherever it has interrupted the runtime, while other threads
// do the same and fork. No two threads may come to wait for each other.
//
// RUN: %vptrsan_cxx -g -O1 -pthread %s -o %t
// RUN: env VPTRSAN_OPTIONS=guard=1 %t
// RUN: %t
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

constexpr unsigned THREADS = 8, ROUNDS = 12, STEPS = 100, PATIENCE_S = 100;
std::atomic<unsigned> signals;

template <unsigned N> struct Numbered {
  virtual ~Numbered() = default;
};

// The first object of each class makes the runtime search its list of modules.
template <unsigned N> void create(unsigned number) {
  if constexpr (N > 0) {
    if (number != N) return create<N - 1>(number);
  }
  Numbered<N> *volatile object = new Numbered<N>;
  delete object;
}

void allocate(unsigned number) {
  void *volatile block = std::malloc(number % 16 ? 1 + number % 3000 : 300000);
  if (!block) std::abort();
  create<63>(number % 64);
  std::free(block);
}

void on_signal(int) {
  const int saved = errno;
  allocate(++signals);
  errno = saved;
}

void work(unsigned number) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGUSR1;
  event._sigev_un._tid = gettid();
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer)) std::abort();
  for (unsigned step = 0; step < STEPS; step++) {
    // Each step gets one signal, so that a slow machine still makes progress.
    const itimerspec soon = {{0, 0}, {0, 1000 + 300 * static_cast<long>(step)}};
    timer_settime(timer, 0, &soon, nullptr);
    for (unsigned i = 0; i < 4; i++) allocate(number * STEPS + step + i);
    if (step % 20 == 1 && number % 2 == 0) {
      const pid_t child = fork();
      if (child == 0) _exit(0);
      waitpid(child, nullptr, 0);
    }
  }
  timer_delete(timer);
}

} // namespace

int main() {
  alarm(PATIENCE_S);
  std::signal(SIGUSR1, on_signal);
  for (unsigned round = 0; round < ROUNDS; round++) {
    std::array<std::thread, THREADS> threads;
    for (unsigned i = 0; i < THREADS; i++) threads[i] = std::thread(work, i);
    for (std::thread &thread : threads) thread.join();
  }
  std::printf("%u signals\n", signals.load());
  return signals == 0;
}
