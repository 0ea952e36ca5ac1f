/* os/linux/clock.c: tells the time and sleeps. */
#include "os/clock.h"
#include "os/linux/syscall.h"
#include <time.h>

int64_t clock_now_ns(void) {
  struct timespec time = {0};
  SYSCALL(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * NS_PER_S + time.tv_nsec;
}

void clock_sleep_ns(int64_t nanoseconds) {
  const struct timespec time = {nanoseconds / NS_PER_S, nanoseconds % NS_PER_S};
  SYSCALL(SYS_nanosleep, &time);
}
