/* entry/heap/library.c: range checks for the rest of libc that fills or walks a caller's buffer. */
#include "entry/heap/checked.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <time.h>

/* A number is read as far as the character that ends it. */
#define NUMBER(type, name, parameters, arguments)                                                  \
  CHECKED(type, name, parameters, arguments, char *own_end = NULL;                                 \
          char **stop = end ? end : &own_end;                                                      \
          WRITES(end, end != NULL), READS(s, *stop > s ? (size_t)(*stop - s) + 1 : 1))
#define INTEGER(type, name)                                                                        \
  NUMBER(type, name, (const char *s, char **end, int base),                                        \
         (s, base == 1 || base < 0 || base > 36 ? (*stop = (char *)s, stop) : stop, base))
#define FLOATING(type, name) NUMBER(type, name, (const char *s, char **end), (s, stop))

static size_t decimal_extent(const char *s) {
  size_t at = 0;
  while (s[at] == ' ' || (s[at] >= '\t' && s[at] <= '\r'))
    at++;
  at += s[at] == '-' || s[at] == '+';
  while (s[at] >= '0' && s[at] <= '9')
    at++;
  return at + 1;
}

// clang-format off
INTEGER(long, strtol)
INTEGER(long, strtoll)
INTEGER(unsigned long, strtoul)
INTEGER(unsigned long, strtoull)
FLOATING(double, strtod)
FLOATING(float, strtof)
CHECKED(int, atoi, (const char *s), (s), READS(s, decimal_extent(s)), )
CHECKED(long, atol, (const char *s), (s), READS(s, decimal_extent(s)), )
CHECKED(long, atoll, (const char *s), (s), READS(s, decimal_extent(s)), )

CHECKED(long, qsort, (char *items, size_t n, size_t size, void *compare), (items, n, size, compare), READS(items, n > 1 ? n * size : 0), )
FORTIFIED(char *, getcwd, (char *to, size_t n), (to, n), , if (result && to) WRITES_STRING(to))
FORTIFIED(char *, realpath, (const char *path, char *to), (path, to), READS_STRING(path), if (result && to) WRITES_STRING(to))
FORTIFIED(ssize_t, readlink, (const char *path, char *to, size_t n), (path, to, n), , WRITES_RESULT(to, n))
FORTIFIED(int, gethostname, (char *to, size_t n), (to, n), , if (!result) WRITES_STRING(to))
CHECKED(ssize_t, getrandom, (char *to, size_t n, unsigned flags), (to, n, flags), , WRITES_RESULT(to, n))
CHECKED(char *, inet_ntop, (int family, const void *from, char *to, unsigned n), (family, from, to, n), , if (result) WRITES_STRING(to))
CHECKED(size_t, strftime, (char *to, size_t n, const char *format, const struct tm *when), (to, n, format, when), READS_STRING(format), WRITES(to, result ? result + 1 : 0))
CHECKED(struct tm *, localtime_r, (const time_t *from, struct tm *to), (from, to), READS(from, 1); WRITES(to, 1), )
CHECKED(struct tm *, gmtime_r, (const time_t *from, struct tm *to), (from, to), READS(from, 1); WRITES(to, 1), )
CHECKED(char *, ctime_r, (const time_t *from, char *to), (from, to), READS(from, 1), if (result) WRITES_STRING(to))
CHECKED(int, pipe, (int *ends), (ends), , WRITES(ends, result ? 0 : 2))
CHECKED(int, stat, (const char *path, struct stat *to), (path, to), , if (!result) { READS_STRING(path); WRITES(to, 1); })
CHECKED(int, fstat, (int fd, struct stat *to), (fd, to), , WRITES(to, !result))
FORTIFIED(int, poll, (struct pollfd *fds, nfds_t n, int timeout), (fds, n, timeout), , WRITES(fds, result < 0 ? 0 : n))
CHECKED(int, epoll_wait, (int fd, struct epoll_event *to, int n, int timeout), (fd, to, n, timeout), , WRITES_RESULT(to, (size_t)n))
// clang-format on
