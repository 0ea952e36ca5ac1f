/* entry/linux/privileges.c: keeps the logs writable while a daemon gives up its rights and closes
 * its descriptors, in either order. */
#include "entry/linux/intercept.h"
#include "os/logs.h"
#include <errno.h>
#include <unistd.h>

static void before_becoming(uid_t user) {
  if (user != (uid_t)-1 && user != geteuid())
    logs_keep_reachable(user);
}

#define CHANGES_USER(name, parameters, arguments)                                                  \
  INTERCEPT(int, name, parameters) {                                                               \
    before_becoming(user);                                                                         \
    return REAL(name) arguments;                                                                   \
  }

CHANGES_USER(setuid, (uid_t user), (user))
CHANGES_USER(seteuid, (uid_t user), (user))
CHANGES_USER(setreuid, (uid_t real, uid_t user), (real, user))
CHANGES_USER(setresuid, (uid_t real, uid_t user, uid_t saved), (real, user, saved))

INTERCEPT(int, chroot, (const char *path)) {
  logs_keep_reachable(LOGS_NO_USER);
  return REAL(chroot)(path);
}

/* The program never opened a log's descriptor, so closing it fails as it would for one that is not
 * open. */
INTERCEPT(int, close, (int descriptor)) {
  if (descriptor < 0 || logs_next_needed((unsigned)descriptor) != descriptor)
    return REAL(close)(descriptor);
  errno = EBADF;
  return -1;
}

INTERCEPT(int, close_range, (unsigned first, unsigned last, int flags)) {
  for (int log; (log = logs_next_needed(first)) >= 0 && (unsigned)log <= last;
       first = (unsigned)log + 1) {
    if (first < (unsigned)log && REAL(close_range)(first, (unsigned)log - 1, flags))
      return -1;
    if ((unsigned)log == last)
      return 0;
  }
  return REAL(close_range)(first, last, flags);
}

INTERCEPT(void, closefrom, (int first)) {
  for (int log; (log = logs_next_needed(first < 0 ? 0 : (unsigned)first)) >= 0; first = log + 1)
    for (; first < log; first++)
      REAL(close)(first);
  REAL(closefrom)(first);
}
