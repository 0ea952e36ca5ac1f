/* entry/linux/libc/system.c: range checks for the calls that ask the system about files, processes,
 * signals, users and clocks. A system call checks its own pointers, so most look only after a
 * success. */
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

#define FOUND(path) READS(path, result >= 0 && (path) ? LENGTH(path) + 1 : 0)
#define OF_PATH(name, T)                                                                           \
  CHECKED(int, name, (const char *path, T *to), (path, to), , FOUND(path); SETS(to))
#define OF_NUMBER(name, T) CHECKED(int, name, (int number, T *to), (number, to), , SETS(to))
#define FILE_QUERIES(stat, lstat, fstat, fstatat, statfs, fstatfs, statvfs, fstatvfs)              \
  OF_PATH(stat, struct stat)                                                                       \
  OF_PATH(lstat, struct stat)                                                                      \
  OF_NUMBER(fstat, struct stat)                                                                    \
  CHECKED(int, fstatat, (int folder, const char *path, struct stat *to, int flags),                \
          (folder, path, to, flags), , FOUND(path);                                                \
          SETS(to))                                                                                \
  OF_PATH(statfs, struct statfs)                                                                   \
  OF_NUMBER(fstatfs, struct statfs)                                                                \
  OF_PATH(statvfs, struct statvfs)                                                                 \
  OF_NUMBER(fstatvfs, struct statvfs)

/* The strings may go anywhere in the buffer. */
#define LOOKUP(name, Key, T)                                                                       \
  CHECKED(int, name, (Key key, T * entry, char *to, size_t n, T **found),                          \
          (key, entry, to, n, found), WRITES(entry, 1);                                            \
          WRITES(to, n); WRITES(found, 1), )

/* With no child to report, a wait stores nothing. */
#define WAITS(pointer) WRITES(pointer, result > 0 && (pointer))

/* Checked ahead of a wait, during which it may be freed. A wild pointer is the kernel's to refuse.
 */
#define TAKES(pointer) READS(pointer, (pointer) && (uintptr_t)(pointer) < ADDRESS_LIMIT)

#define ON_SEMAPHORE(name)                                                                         \
  CHECKED(int, name, (sem_t * semaphore), (semaphore), READS(semaphore, 1), )
#define THREE_IDS(name)                                                                            \
  CHECKED(int, name, (unsigned *real, unsigned *effective, unsigned *saved),                       \
          (real, effective, saved), , SETS(real);                                                  \
          SETS(effective); SETS(saved))

// clang-format off
FILE_QUERIES(stat, lstat, fstat, fstatat, statfs, fstatfs, statvfs, fstatvfs)
FILE_QUERIES(stat64, lstat64, fstat64, fstatat64, statfs64, fstatfs64, statvfs64, fstatvfs64)
FILLING(char *, getcwd, (char *to, size_t n), (to, n), , if (result && to) WRITES_STRING(to))
CHECKED(char *, realpath, (const char *path, char *to), (path, to), READS_STRING(path), if (result && to) WRITES_STRING(to))
CHECKED_AS("realpath", char *, __realpath_chk, (const char *path, char *to, size_t room), (path, to, room), READS_STRING(path); CLAIMS(to, PATH_MAX), if (result && to) WRITES_STRING(to))
FILLING(ssize_t, readlink, (const char *path, char *to, size_t n), (path, to, n), , FOUND(path); WRITES_RESULT(to, n))
FILLING(ssize_t, readlinkat, (int folder, const char *path, char *to, size_t n), (folder, path, to, n), , FOUND(path); WRITES_RESULT(to, n))
CHECKED(void *, opendir, (const char *path), (path), READS_STRING(path), )
CHECKED(ssize_t, getxattr, (const char *path, const char *name, char *to, size_t n), (path, name, to, n), , FOUND(path); FOUND(name); WRITES_RESULT(to, n))
CHECKED(ssize_t, listxattr, (const char *path, char *to, size_t n), (path, to, n), , FOUND(path); WRITES_RESULT(to, n))
FILLING(int, ttyname_r, (int fd, char *to, size_t n), (fd, to, n), , if (!result) WRITES_STRING(to))
OF_NUMBER(tcgetattr, struct termios)
FILLING(int, ptsname_r, (int fd, char *to, size_t n), (fd, to, n), , if (!result) WRITES_STRING(to))

CHECKED(int, pipe, (int *ends), (ends), , WRITES(ends, result ? 0 : 2))
CHECKED(int, pipe2, (int *ends, int flags), (ends, flags), , WRITES(ends, result ? 0 : 2))
CHECKED(int, socketpair, (int family, int type, int protocol, int *ends), (family, type, protocol, ends), , WRITES(ends, result ? 0 : 2))
CHECKED(int, poll, (struct pollfd *fds, nfds_t n, int timeout), (fds, n, timeout), , WRITES(fds, result < 0 ? 0 : n))
CHECKED_AS("poll", int, __poll_chk, (struct pollfd *fds, nfds_t n, int timeout, size_t room), (fds, n, timeout, room), CLAIMS((char *)fds, n * sizeof *fds), WRITES(fds, result < 0 ? 0 : n))
CHECKED(int, ppoll, (struct pollfd *fds, nfds_t n, const struct timespec *timeout, const uint64_t *mask), (fds, n, timeout, mask), TAKES(timeout); TAKES(mask), WRITES(fds, result < 0 ? 0 : n))
CHECKED(int, epoll_wait, (int fd, struct epoll_event *to, int n, int timeout), (fd, to, n, timeout), , WRITES_RESULT(to, (size_t)n))
OF_NUMBER(eventfd_read, uint64_t)
CHECKED(ssize_t, msgrcv, (int queue, char *to, size_t n, long type, int flags), (queue, to, n, type, flags), , WRITES(to, result < 0 ? 0 : sizeof type + (size_t)result))

CHECKED(pid_t, wait, (int *status), (status), , WAITS(status))
CHECKED(pid_t, waitpid, (pid_t child, int *status, int flags), (child, status, flags), , WAITS(status))
CHECKED(pid_t, wait4, (pid_t child, int *status, int flags, struct rusage *use), (child, status, flags, use), , WAITS(status); WAITS(use))
CHECKED(int, pthread_join, (unsigned long thread, void **to), (thread, to), , WRITES(to, !result && to))
CHECKED(int, pthread_getname_np, (unsigned long thread, char *to, size_t n), (thread, to, n), , if (!result) WRITES_STRING(to))
CHECKED(int, sched_getaffinity, (pid_t process, size_t n, char *to), (process, n, to), , WRITES(to, result ? 0 : n))
CHECKED(int, pthread_setname_np, (unsigned long thread, const char *name), (thread, name), READS_STRING(name), )
CHECKED(pid_t, wait3, (int *status, int flags, struct rusage *use), (status, flags, use), , WAITS(status); WAITS(use))
CHECKED(int, waitid, (int kind, unsigned id, siginfo_t *to, int flags), (kind, id, to, flags), , SETS(to))
OF_NUMBER(sched_getparam, int)

/* Once a semaphore has been posted or taken, another thread may free it. */
CHECKED(int, sem_init, (sem_t *semaphore, int is_shared, unsigned value), (semaphore, is_shared, value), WRITES(semaphore, 1), )
ON_SEMAPHORE(sem_destroy)
ON_SEMAPHORE(sem_post)
ON_SEMAPHORE(sem_wait)
ON_SEMAPHORE(sem_trywait)
CHECKED(int, sem_timedwait, (sem_t *semaphore, const struct timespec *limit), (semaphore, limit), READS(semaphore, 1); TAKES(limit), )
CHECKED(int, sem_getvalue, (sem_t *semaphore, int *to), (semaphore, to), READS(semaphore, 1), SETS(to))

/* Of a sigset_t, libc and the kernel use one word. */
CHECKED(int, sigemptyset, (uint64_t *to), (to), , SETS(to))
CHECKED(int, sigfillset, (uint64_t *to), (to), , SETS(to))
CHECKED(int, sigpending, (uint64_t *to), (to), , SETS(to))
CHECKED(int, sigwait, (const uint64_t *set, int *to), (set, to), TAKES(set), WRITES(to, !result))
CHECKED(int, sigwaitinfo, (const uint64_t *set, siginfo_t *to), (set, to), TAKES(set), SETS(to))
CHECKED(int, sigtimedwait, (const uint64_t *set, siginfo_t *to, const struct timespec *limit), (set, to, limit), TAKES(set); TAKES(limit), SETS(to))

FILLING(int, gethostname, (char *to, size_t n), (to, n), , if (!result) WRITES_STRING(to))
FILLING(size_t, confstr, (int name, char *to, size_t n), (name, to, n), , WRITES(to, to ? min_size(result, n) : 0))
CHECKED(int, uname, (struct utsname *to), (to), , SETS(to))
CHECKED(int, sysinfo, (struct sysinfo *to), (to), , SETS(to))
CHECKED(int, getloadavg, (double *to, int n), (to, n), , WRITES_RESULT(to, (size_t)n))
CHECKED(ssize_t, getrandom, (char *to, size_t n, unsigned flags), (to, n, flags), , WRITES_RESULT(to, n))
CHECKED(int, getentropy, (char *to, size_t n), (to, n), , WRITES(to, result ? 0 : n))
CHECKED(int, getgroups, (int n, gid_t *to), (n, to), , WRITES_RESULT(to, (size_t)n))
CHECKED(int, getgrouplist, (const char *user, gid_t group, gid_t *to, int *n), (user, group, to, n), READS_STRING(user); WRITES(n, 1), WRITES_RESULT(to, SIZE_MAX))
THREE_IDS(getresuid)
THREE_IDS(getresgid)
LOOKUP(getpwnam_r, const char *, struct passwd)
LOOKUP(getpwuid_r, uid_t, struct passwd)
LOOKUP(getgrnam_r, const char *, struct group)
LOOKUP(getgrgid_r, gid_t, struct group)

CHECKED(time_t, time, (time_t *to), (to), , SETS(to))
OF_NUMBER(clock_gettime, struct timespec)
OF_NUMBER(clock_getres, struct timespec)
OF_NUMBER(getitimer, struct itimerval)
CHECKED(int, setitimer, (int which, const struct itimerval *from, struct itimerval *old), (which, from, old), , READS(from, !result && from); SETS(old))
OF_NUMBER(timerfd_gettime, struct itimerspec)
CHECKED(int, timerfd_settime, (int fd, int flags, const struct itimerspec *from, struct itimerspec *old), (fd, flags, from, old), , READS(from, !result); SETS(old))
// clang-format on
