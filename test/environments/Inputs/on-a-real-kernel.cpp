// A threaded program for utils/dev/cross/init.sh. Its argument names the bug that it has.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <poll.h>
#include <string>
#include <sys/epoll.h>
#include <thread>
#include <unistd.h>

extern "C" __attribute__((weak)) int __lsan_do_recoverable_leak_check();

namespace {

std::atomic<int> failed_calls;
char *volatile block;

void wait_in_poll() {
  int ends[2];
  pipe(ends);
  for (pollfd never = {ends[0], POLLIN, 0};;)
    failed_calls += poll(&never, 1, 200) != 0;
}

void wait_in_epoll() {
  [[maybe_unused]] const std::string on_the_stack(100, 'x');
  epoll_event event;
  for (const int waiter = epoll_create1(0);;)
    failed_calls += epoll_wait(waiter, &event, 1, -1) != 0;
}

void sleep_often() {
  for (;;)
    failed_calls += usleep(1000) != 0;
}

void lose() { *static_cast<volatile char *>(malloc(77)) = 1; }

int recurse(const volatile char *outer) {
  const volatile char local[64] = {*outer};
  return recurse(local) + *local;
}

} // namespace

int main(int /*argc*/, char **argv) {
  const std::string bug = argv[1];
  for (void (*work)() : {wait_in_poll, wait_in_epoll, sleep_often})
    std::thread(work).detach();
  usleep(100000);
  if (bug == "leak") {
    std::thread(lose).join();
  } else if (bug == "null") {
    *block = 1;
  } else if (bug == "recurse") {
    return recurse(argv[1]);
  } else if (bug == "overflow") {
    block = static_cast<char *>(malloc(32));
    block[32] = 1;
  } else if (bug == "large") {
    block = static_cast<char *>(realloc(malloc(5 << 20), 40 << 20));
    free(block);
    block[30 << 20] = 1;
  } else if (bug == "abort") {
    block = static_cast<char *>(malloc(4321));
    fprintf(stderr, "block: %p\n", static_cast<void *>(block));
    free(block);
    abort();
  } else {
    int leaks = 0;
    for (int i = 0; i < 10; i++)
      leaks += __lsan_do_recoverable_leak_check();
    printf("failed calls: %d, leaks: %d\n", failed_calls.load(), leaks);
  }
}
