// A leak check does not change what another thread's wait returns. Checks follow each other until
// the wait ends, so a wait that started afresh after each would never end.
// RUN: %vptrsan_cxx -g -O1 %s -o %t && %t
// RUN: env VPTRSAN_OPTIONS=handle_segv=0 %t poll_call epoll_call signal_ends_wait
#include "../support/cases.h"
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <linux/futex.h>
#include <poll.h>
#include <sanitizer/lsan_interface.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <thread>

enum {
  MS = 100
};
static const timespec span = {0, MS * 1000000L};

template <class Wait> static void check_during(Wait wait) {
  std::atomic<bool> is_over{false};
  std::thread waiter([&] {
    const auto start = std::chrono::steady_clock::now();
    REQUIRE(wait());
    REQUIRE(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(MS));
    is_over = true;
  });
  while (!is_over) REQUIRE(!__lsan_do_recoverable_leak_check());
  waiter.join();
}
#define WAIT(name, ...)                \
  VALID(name) {                        \
    check_during([] { __VA_ARGS__; }); \
  }

WAIT(usleep_call, return usleep(MS * 1000) == 0)
WAIT(raw_nanosleep, return syscall(SYS_nanosleep, &span, nullptr) == 0)
WAIT(poll_call, return poll(nullptr, 0, MS) == 0)
WAIT(ppoll_call, sigset_t none = {}; return ppoll(nullptr, 0, &span, &none) == 0)
WAIT(select_call, timeval left = {0, MS * 1000L}; return select(0, nullptr, nullptr, nullptr, &left) == 0 && !left.tv_usec)
WAIT(epoll_call, epoll_event event; return epoll_wait(epoll_create(1), &event, 1, MS) == 0)
WAIT(sigtimedwait_call, sigset_t none = {}; return sigtimedwait(&none, nullptr, &span) < 0 && errno == EAGAIN)
WAIT(raw_futex, int word = 0; return syscall(SYS_futex, &word, FUTEX_WAIT, 0, &span) < 0 && errno == ETIMEDOUT)

static timespec soon() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  time.tv_nsec += span.tv_nsec;
  return {time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}
WAIT(absolute_sleep, const timespec end = soon(); return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr) == 0)
WAIT(timed_semaphore, sem_t never; sem_init(&never, 0, 0); const timespec end = soon(); return sem_clockwait(&never, CLOCK_MONOTONIC, &end) < 0 && errno == ETIMEDOUT)
WAIT(semaphore, static sem_t posted; sem_init(&posted, 0, 0); std::thread([] { usleep(MS * 1000), sem_post(&posted); }).detach(); return sem_wait(&posted) == 0)

// The thread is often running, or about to enter a wait, when the check begins.
VALID(short_waits) {
  check_during([] {
    for (int i = 0; i < MS * 5; i++)
      if (syscall(SYS_nanosleep, &static_cast<const timespec &>(timespec{0, 200000}), nullptr) || poll(nullptr, 0, 0)) return false;
    return true;
  });
}

// The program's own signal still ends a wait, and its handler runs on the thread's own stack.
VALID(signal_ends_wait) {
  signal(SIGALRM, [](int) {
    stack_t stack;
    sigaltstack(nullptr, &stack);
    REQUIRE(!(stack.ss_flags & SS_ONSTACK));
  });
  static sigset_t alarm_only;
  sigaddset(&alarm_only, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm_only, nullptr);
  check_during([] {
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, nullptr);
    ualarm(MS * 1000, 0);
    return pause() < 0 && errno == EINTR;
  });
}

VALID(cancelled_afterwards) {
  const auto sleep_for_ever = [](void *) -> void * {
    struct Guard {
      ~Guard() { sink = 7; }
    } guard;
    poll(nullptr, 0, -1);
    abort();
  };
  pthread_t thread;
  pthread_create(&thread, nullptr, sleep_for_ever, nullptr);
  for (int i = 0; i < ten; i++) usleep(1000), __lsan_do_recoverable_leak_check();
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
  REQUIRE(sink == 7);
}

// From glibc 2.38 on, exit takes each stream's lock after the check. A stream that is flushed at that
// point does the same here, on any version.
VALID(exit_needs_a_sleepers_lock) {
  static std::atomic<bool> is_locked, is_exiting;
  std::thread([] {
    flockfile(stdin);
    is_locked = true;
    while (!is_exiting) REQUIRE(usleep(20000) == 0);
    funlockfile(stdin);
  }).detach();
  const auto take_lock = [](void *, const char *, size_t size) -> ssize_t {
    is_exiting = true;
    flockfile(stdin), funlockfile(stdin);
    return static_cast<ssize_t>(size);
  };
  fputs("pending", fopencookie(nullptr, "w", {nullptr, take_lock, nullptr, nullptr}));
  while (!is_locked) usleep(1000);
}
