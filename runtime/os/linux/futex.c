/* os/linux/futex.c: lets a thread sleep until another thread changes a word. */
#include "os/futex.h"
#include "os/linux/syscall.h"
#include <linux/futex.h>
#include <time.h>

void futex_wait(const int *word, int expected, long seconds) {
  const struct timespec limit = {seconds, 0};
  SYSCALL(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, seconds == FUTEX_NO_LIMIT ? NULL : &limit);
}

void futex_wake(const int *word, int count) { SYSCALL(SYS_futex, word, FUTEX_WAKE_PRIVATE, count); }
