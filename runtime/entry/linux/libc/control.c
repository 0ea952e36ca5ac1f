/* entry/linux/libc/control.c: range checks for ioctl, and for the calls that fill a caller's table
 * with facts about the process. */
#include "entry/linux/libc/checked.h"
#include "os/pages.h"
#include <sys/ioctl.h>
#include <sys/times.h>

/* Most requests encode their direction and size. These common ones are older than that rule. */
static unsigned long encoded(unsigned long request) {
  switch (request) {
  case FIONBIO:
  case FIOASYNC:
  case TIOCSPGRP:
    return _IOW(0, 0, int);
  case FIONREAD:
  case TIOCOUTQ:
  case TIOCGPGRP:
    return _IOR(0, 0, int);
  case TIOCSWINSZ:
    return _IOW(0, 0, struct winsize);
  case TIOCGWINSZ:
    return _IOR(0, 0, struct winsize);
  default:
    return (unsigned)request;
  }
}

/* Some drivers take a number where their request says that it is a pointer, so this is an option.
 */
INTERCEPT(int, ioctl, (int descriptor, unsigned long request, char *argument)) {
  const struct caller caller = CALLER("ioctl");
  const unsigned long code =
      options.handle_ioctl && (uintptr_t)argument < ADDRESS_LIMIT ? encoded(request) : 0;
  READS(argument, _IOC_DIR(code) & _IOC_WRITE ? _IOC_SIZE(code) : 0);
  int result = REAL(ioctl)(descriptor, request, argument);
  WRITES(argument, result >= 0 && _IOC_DIR(code) & _IOC_READ ? _IOC_SIZE(code) : 0);
  return result;
}

CHECKED(long, times, (struct tms * to), (to), WRITES(to, to != NULL), )
CHECKED(void *, backtrace_symbols, (void *const *from, int n), (from, n),
        READS(from, n > 0 ? (size_t)n : 0), )
CHECKED(int, clock_getcpuclockid, (int process, int *to), (process, to), WRITES(to, 1), )

INTERCEPT(int, mincore, (void *address, size_t size, char *to)) {
  const struct caller caller = CALLER("mincore");
  int result = REAL(mincore)(address, size, to);
  WRITES(to, result ? 0 : round_up(size, PAGE_BYTES) / PAGE_BYTES);
  return result;
}
