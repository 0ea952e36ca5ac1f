/* os/linux/clock.c: tells the time and sleeps. */
#include "os/clock.h"
#include "os/linux/syscall.h"
#include <time.h>

int64_t clock_now_ns(void) {
  struct timespec time = {0};
  SYSCALL(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* Unlike nanosleep, ppoll leaves alone what the kernel keeps in order to restart an interrupted
 * call. */
void clock_sleep_ns(int64_t nanoseconds) {
  struct timespec time = {nanoseconds / NS_PER_S, nanoseconds % NS_PER_S};
  SYSCALL(SYS_ppoll, NULL, 0, &time, NULL, 0);
}
