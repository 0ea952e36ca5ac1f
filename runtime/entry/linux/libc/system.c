/* entry/linux/libc/system.c: range checks for the calls that ask the system about files, processes,
 * signals, users and clocks. The kernel answers a bad pointer with an error that the program may
 * expect, so most of these check only after a call has succeeded. */
#include "entry/linux/libc/checked.h"
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>

/* The call has read the string `path`, if it succeeded. */
#define FOUND(path) READS(path, result >= 0 && (path) ? LENGTH(path) + 1 : 0)

/* These define a query that stores one `T` about a path, or about a descriptor or other number. */
#define OF_PATH(name, T)                                                                           \
  CHECKED(int, name, (const char *path, T *to), (path, to), , FOUND(path); SETS(to))
#define OF_NUMBER(name, T) CHECKED(int, name, (int number, T *to), (number, to), , SETS(to))
#define FILE_QUERIES(stat, lstat, fstat, fstatat, statfs, fstatfs, statvfs, fstatvfs)              \
  OF_PATH(stat, struct stat)                                                                       \
  OF_PATH(lstat, struct stat)                                                                      \
  OF_NUMBER(fstat, struct stat)                                                                    \
  INTERCEPT(int, fstatat, (int folder, const char *path, struct stat *to, int flags)) {            \
    const struct caller caller = CALLER(#fstatat);                                                 \
    int result = REAL(fstatat)(folder, path, to, flags);                                           \
    FOUND(path);                                                                                   \
    SETS(to);                                                                                      \
    return result;                                                                                 \
  }                                                                                                \
  OF_PATH(statfs, struct statfs)                                                                   \
  OF_NUMBER(fstatfs, struct statfs)                                                                \
  OF_PATH(statvfs, struct statvfs)                                                                 \
  OF_NUMBER(fstatvfs, struct statvfs)

/* Defines a look-up of a user or a group. libc may put the entry's strings anywhere in the buffer,
 * so all of it is checked. */
#define LOOKUP(name, Key, T)                                                                       \
  INTERCEPT(int, name, (Key key, T * entry, char *to, size_t n, T **found)) {                      \
    const struct caller caller = CALLER(#name);                                                    \
    WRITES(entry, 1);                                                                              \
    WRITES(to, n);                                                                                 \
    WRITES(found, 1);                                                                              \
    return REAL(name)(key, entry, to, n, found);                                                   \
  }

/* A wait has stored its optional result, unless it had no child to report. */
#define WAITS(pointer) WRITES(pointer, result > 0 && (pointer))

/* A blocking call reads this optional argument. It is checked before the call, because another
 * thread may free it during the wait. A wild pointer is left for the kernel to refuse. */
#define TAKES(pointer) READS(pointer, (pointer) && (uintptr_t)(pointer) < ADDRESS_LIMIT)

#define ON_SEMAPHORE(name)                                                                         \
  CHECKED(int, name, (sem_t * semaphore), (semaphore), READS(semaphore, 1), )
#define THREE_IDS(name)                                                                            \
  INTERCEPT(int, name, (unsigned *real, unsigned *effective, unsigned *saved)) {                   \
    const struct caller caller = CALLER(#name);                                                    \
    int result = REAL(name)(real, effective, saved);                                               \
    SETS(real);                                                                                    \
    SETS(effective);                                                                               \
    SETS(saved);                                                                                   \
    return result;                                                                                 \
  }

FILE_QUERIES(stat, lstat, fstat, fstatat, statfs, fstatfs, statvfs, fstatvfs)
FILE_QUERIES(stat64, lstat64, fstat64, fstatat64, statfs64, fstatfs64, statvfs64, fstatvfs64)

INTERCEPT(char *, getcwd, (char *to, size_t n)) {
  const struct caller caller = CALLER("getcwd");
  char *result = REAL(getcwd)(to, n);
  if (result && to)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(char *, __getcwd_chk, (char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("getcwd");
  CLAIMS(to, n);
  char *result = REAL(__getcwd_chk)(to, n, room);
  if (result && to)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(char *, realpath, (const char *path, char *to)) {
  const struct caller caller = CALLER("realpath");
  READS_STRING(path);
  char *result = REAL(realpath)(path, to);
  if (result && to)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(char *, __realpath_chk, (const char *path, char *to, size_t room)) {
  const struct caller caller = CALLER("realpath");
  READS_STRING(path);
  CLAIMS(to, PATH_MAX);
  char *result = REAL(__realpath_chk)(path, to, room);
  if (result && to)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(ssize_t, readlink, (const char *path, char *to, size_t n)) {
  const struct caller caller = CALLER("readlink");
  ssize_t result = REAL(readlink)(path, to, n);
  FOUND(path);
  WRITES_RESULT(to, n);
  return result;
}

INTERCEPT(ssize_t, __readlink_chk, (const char *path, char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("readlink");
  CLAIMS(to, n);
  ssize_t result = REAL(__readlink_chk)(path, to, n, room);
  FOUND(path);
  WRITES_RESULT(to, n);
  return result;
}

INTERCEPT(ssize_t, readlinkat, (int folder, const char *path, char *to, size_t n)) {
  const struct caller caller = CALLER("readlinkat");
  ssize_t result = REAL(readlinkat)(folder, path, to, n);
  FOUND(path);
  WRITES_RESULT(to, n);
  return result;
}

INTERCEPT(ssize_t, __readlinkat_chk,
          (int folder, const char *path, char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("readlinkat");
  CLAIMS(to, n);
  ssize_t result = REAL(__readlinkat_chk)(folder, path, to, n, room);
  FOUND(path);
  WRITES_RESULT(to, n);
  return result;
}

CHECKED(void *, opendir, (const char *path), (path), READS_STRING(path), )

INTERCEPT(ssize_t, getxattr, (const char *path, const char *name, char *to, size_t n)) {
  const struct caller caller = CALLER("getxattr");
  ssize_t result = REAL(getxattr)(path, name, to, n);
  FOUND(path);
  FOUND(name);
  WRITES_RESULT(to, n);
  return result;
}

INTERCEPT(ssize_t, listxattr, (const char *path, char *to, size_t n)) {
  const struct caller caller = CALLER("listxattr");
  ssize_t result = REAL(listxattr)(path, to, n);
  FOUND(path);
  WRITES_RESULT(to, n);
  return result;
}

INTERCEPT(int, ttyname_r, (int fd, char *to, size_t n)) {
  const struct caller caller = CALLER("ttyname_r");
  int result = REAL(ttyname_r)(fd, to, n);
  if (!result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, __ttyname_r_chk, (int fd, char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("ttyname_r");
  CLAIMS(to, n);
  int result = REAL(__ttyname_r_chk)(fd, to, n, room);
  if (!result)
    WRITES_STRING(to);
  return result;
}

OF_NUMBER(tcgetattr, struct termios)

INTERCEPT(int, ptsname_r, (int fd, char *to, size_t n)) {
  const struct caller caller = CALLER("ptsname_r");
  int result = REAL(ptsname_r)(fd, to, n);
  if (!result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, __ptsname_r_chk, (int fd, char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("ptsname_r");
  CLAIMS(to, n);
  int result = REAL(__ptsname_r_chk)(fd, to, n, room);
  if (!result)
    WRITES_STRING(to);
  return result;
}

CHECKED(int, pipe, (int *ends), (ends), , WRITES(ends, result ? 0 : 2))
CHECKED(int, pipe2, (int *ends, int flags), (ends, flags), , WRITES(ends, result ? 0 : 2))

INTERCEPT(int, socketpair, (int family, int type, int protocol, int *ends)) {
  const struct caller caller = CALLER("socketpair");
  int result = REAL(socketpair)(family, type, protocol, ends);
  WRITES(ends, result ? 0 : 2);
  return result;
}

INTERCEPT(int, poll, (struct pollfd * fds, nfds_t n, int timeout)) {
  const struct caller caller = CALLER("poll");
  int result = REAL(poll)(fds, n, timeout);
  WRITES(fds, result < 0 ? 0 : n);
  return result;
}

INTERCEPT(int, __poll_chk, (struct pollfd * fds, nfds_t n, int timeout, size_t room)) {
  const struct caller caller = CALLER("poll");
  CLAIMS((char *)fds, n * sizeof *fds);
  int result = REAL(__poll_chk)(fds, n, timeout, room);
  WRITES(fds, result < 0 ? 0 : n);
  return result;
}

INTERCEPT(int, ppoll,
          (struct pollfd * fds, nfds_t n, const struct timespec *timeout, const uint64_t *mask)) {
  const struct caller caller = CALLER("ppoll");
  TAKES(timeout);
  TAKES(mask);
  int result = REAL(ppoll)(fds, n, timeout, mask);
  WRITES(fds, result < 0 ? 0 : n);
  return result;
}

INTERCEPT(int, epoll_wait, (int fd, struct epoll_event *to, int n, int timeout)) {
  const struct caller caller = CALLER("epoll_wait");
  int result = REAL(epoll_wait)(fd, to, n, timeout);
  WRITES_RESULT(to, (size_t)n);
  return result;
}

OF_NUMBER(eventfd_read, uint64_t)

INTERCEPT(ssize_t, msgrcv, (int queue, char *to, size_t n, long type, int flags)) {
  const struct caller caller = CALLER("msgrcv");
  ssize_t result = REAL(msgrcv)(queue, to, n, type, flags);
  WRITES(to, result < 0 ? 0 : sizeof type + (size_t)result);
  return result;
}

CHECKED(pid_t, wait, (int *status), (status), , WAITS(status))

INTERCEPT(pid_t, waitpid, (pid_t child, int *status, int flags)) {
  const struct caller caller = CALLER("waitpid");
  pid_t result = REAL(waitpid)(child, status, flags);
  WAITS(status);
  return result;
}

INTERCEPT(pid_t, wait4, (pid_t child, int *status, int flags, struct rusage *use)) {
  const struct caller caller = CALLER("wait4");
  pid_t result = REAL(wait4)(child, status, flags, use);
  WAITS(status);
  WAITS(use);
  return result;
}

INTERCEPT(int, pthread_getname_np, (unsigned long thread, char *to, size_t n)) {
  const struct caller caller = CALLER("pthread_getname_np");
  int result = REAL(pthread_getname_np)(thread, to, n);
  if (!result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, sched_getaffinity, (pid_t process, size_t n, char *to)) {
  const struct caller caller = CALLER("sched_getaffinity");
  int result = REAL(sched_getaffinity)(process, n, to);
  WRITES(to, result ? 0 : n);
  return result;
}

INTERCEPT(int, pthread_setname_np, (unsigned long thread, const char *name)) {
  const struct caller caller = CALLER("pthread_setname_np");
  READS_STRING(name);
  return REAL(pthread_setname_np)(thread, name);
}

INTERCEPT(pid_t, wait3, (int *status, int flags, struct rusage *use)) {
  const struct caller caller = CALLER("wait3");
  pid_t result = REAL(wait3)(status, flags, use);
  WAITS(status);
  WAITS(use);
  return result;
}

INTERCEPT(int, waitid, (int kind, unsigned id, siginfo_t *to, int flags)) {
  const struct caller caller = CALLER("waitid");
  int result = REAL(waitid)(kind, id, to, flags);
  SETS(to);
  return result;
}

OF_NUMBER(sched_getparam, int)

/* Once a semaphore has been posted or taken, another thread may free it. So a semaphore is checked
 * before the call. */
INTERCEPT(int, sem_init, (sem_t * semaphore, int is_shared, unsigned value)) {
  const struct caller caller = CALLER("sem_init");
  WRITES(semaphore, 1);
  return REAL(sem_init)(semaphore, is_shared, value);
}

ON_SEMAPHORE(sem_destroy)
ON_SEMAPHORE(sem_post)
ON_SEMAPHORE(sem_wait)
ON_SEMAPHORE(sem_trywait)

INTERCEPT(int, sem_timedwait, (sem_t * semaphore, const struct timespec *limit)) {
  const struct caller caller = CALLER("sem_timedwait");
  READS(semaphore, 1);
  TAKES(limit);
  return REAL(sem_timedwait)(semaphore, limit);
}

INTERCEPT(int, sem_getvalue, (sem_t * semaphore, int *to)) {
  const struct caller caller = CALLER("sem_getvalue");
  READS(semaphore, 1);
  int result = REAL(sem_getvalue)(semaphore, to);
  SETS(to);
  return result;
}

/* libc and the kernel use only the first word of a sigset_t, so only that is checked. */
CHECKED(int, sigemptyset, (uint64_t *to), (to), , SETS(to))
CHECKED(int, sigfillset, (uint64_t *to), (to), , SETS(to))
CHECKED(int, sigpending, (uint64_t *to), (to), , SETS(to))
CHECKED(int, sigwait, (const uint64_t *set, int *to), (set, to), TAKES(set), WRITES(to, !result))
CHECKED(int, sigwaitinfo, (const uint64_t *set, siginfo_t *to), (set, to), TAKES(set), SETS(to))

INTERCEPT(int, sigtimedwait, (const uint64_t *set, siginfo_t *to, const struct timespec *limit)) {
  const struct caller caller = CALLER("sigtimedwait");
  TAKES(set);
  TAKES(limit);
  int result = REAL(sigtimedwait)(set, to, limit);
  SETS(to);
  return result;
}

INTERCEPT(int, gethostname, (char *to, size_t n)) {
  const struct caller caller = CALLER("gethostname");
  int result = REAL(gethostname)(to, n);
  if (!result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, __gethostname_chk, (char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("gethostname");
  CLAIMS(to, n);
  int result = REAL(__gethostname_chk)(to, n, room);
  if (!result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(size_t, confstr, (int name, char *to, size_t n)) {
  const struct caller caller = CALLER("confstr");
  size_t result = REAL(confstr)(name, to, n);
  WRITES(to, to ? min_size(result, n) : 0);
  return result;
}

INTERCEPT(size_t, __confstr_chk, (int name, char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("confstr");
  CLAIMS(to, n);
  size_t result = REAL(__confstr_chk)(name, to, n, room);
  WRITES(to, to ? min_size(result, n) : 0);
  return result;
}

CHECKED(int, uname, (struct utsname * to), (to), , SETS(to))
CHECKED(int, sysinfo, (struct sysinfo * to), (to), , SETS(to))
CHECKED(int, getloadavg, (double *to, int n), (to, n), , WRITES_RESULT(to, (size_t)n))

INTERCEPT(ssize_t, getrandom, (char *to, size_t n, unsigned flags)) {
  const struct caller caller = CALLER("getrandom");
  ssize_t result = REAL(getrandom)(to, n, flags);
  WRITES_RESULT(to, n);
  return result;
}

CHECKED(int, getentropy, (char *to, size_t n), (to, n), , WRITES(to, result ? 0 : n))
CHECKED(int, getgroups, (int n, gid_t *to), (n, to), , WRITES_RESULT(to, (size_t)n))

INTERCEPT(int, getgrouplist, (const char *user, gid_t group, gid_t *to, int *n)) {
  const struct caller caller = CALLER("getgrouplist");
  READS_STRING(user);
  WRITES(n, 1);
  int result = REAL(getgrouplist)(user, group, to, n);
  WRITES_RESULT(to, SIZE_MAX);
  return result;
}

THREE_IDS(getresuid)
THREE_IDS(getresgid)
LOOKUP(getpwnam_r, const char *, struct passwd)
LOOKUP(getpwuid_r, uid_t, struct passwd)
LOOKUP(getgrnam_r, const char *, struct group)
LOOKUP(getgrgid_r, gid_t, struct group)

CHECKED(time_t, time, (time_t *to), (to), , SETS(to))
CHECKED(int, gettimeofday, (struct timeval * to, void *zone), (to, zone), , SETS(to))
OF_NUMBER(clock_gettime, struct timespec)
OF_NUMBER(clock_getres, struct timespec)
OF_NUMBER(getitimer, struct itimerval)

INTERCEPT(int, setitimer, (int which, const struct itimerval *from, struct itimerval *old)) {
  const struct caller caller = CALLER("setitimer");
  int result = REAL(setitimer)(which, from, old);
  READS(from, !result && from);
  SETS(old);
  return result;
}

OF_NUMBER(timerfd_gettime, struct itimerspec)

INTERCEPT(int, timerfd_settime,
          (int fd, int flags, const struct itimerspec *from, struct itimerspec *old)) {
  const struct caller caller = CALLER("timerfd_settime");
  int result = REAL(timerfd_settime)(fd, flags, from, old);
  READS(from, !result);
  SETS(old);
  return result;
}
