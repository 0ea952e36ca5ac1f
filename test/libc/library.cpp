// The rows for conversions of numbers, text and time, and for queries of the system.
// RUN: %vptrsan_cxx -std=c++17 %s -o %t
// RUN: %t right
// RUN: env VPTRSAN_OPTIONS=symbolize=0 %t wrong
// RUN: env VPTRSAN_OPTIONS=symbolize=0:halt_on_vptr_write=1 %t vptr
#include "../support/rows.h"
#include <climits>
#include <ctime>
#include <fcntl.h>
#include <grp.h>
#include <iconv.h>
#include <netdb.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <termios.h>

static int same(const void *, const void *) { return 0; }

static void converting() {
  EACH("strtol", "strtoll", "strtoul", "strtoull", "strtoimax", "strtoumax", "strtod", "strtof", "strtold") {
    READS(name, " 123", call(p, nullptr, 10));
    WRITES(name, 8, call("123", p, 10));
  }
  EACH("atoi", "atol", "atoll") ROW(name, 4, "-12x", call(p));
  EACH("frexp", "frexpf", "modff") WRITES(name, 4, call(1.5, p));
  WRITES("modf", 8, call(1.5, p));
  WRITES("rand_r", 4, call(p));
  EACH("qsort", "qsort_r") READS(name, "abcde", call(p, 3L, 2L, same, nullptr));

  const char *text = "abc";
  size_t left = 3, space = 100;
  WRITES("iconv", 3, call(iconv_open("UTF-8", "ASCII"), &text, &left, &p, &space));
  EACH("strerror_r", "__xpg_strerror_r") WRITES(name, 5, call(-1, p, 5L));
  regex_t pattern;
  READS("regcomp", "a+", call(&pattern, p, 0));
  READS("regexec", "abc", regcomp(&pattern, "b", 0), call(&pattern, p, 0L, nullptr, 0));
  WRITES("regexec", 2 * sizeof(regmatch_t), regcomp(&pattern, "b", 0), call(&pattern, "abc", 2L, p, 0));
  WRITES("regerror", 5, call(REG_EBRACK, nullptr, p, 5L));

  const time_t zero = 0;
  const tm when = {};
  WRITES("strftime", 5, call(p, 100L, "%Y", &when));
  WRITES("wcsftime", 20, call(p, 100L, L"%Y", &when));
  WRITES("strptime", sizeof(tm), call("1999", "%Y", p));
  WRITES("mktime", sizeof(tm), call(p));
  EACH("localtime", "gmtime", "ctime") USES(name, zero, call(p));
  EACH("localtime_r", "gmtime_r") WRITES(name, sizeof(tm), call(&zero, p));
  WRITES("ctime_r", 26, call(&zero, p));
  WRITES("asctime_r", 26, call(&when, p));
}

static void files() {
  EACH("stat", "lstat", "stat64", "lstat64") WRITES(name, sizeof(struct stat), call("/", p));
  READS("stat", "/", call(p, spare));
  EACH("fstat", "fstat64") WRITES(name, sizeof(struct stat), call(1, p));
  EACH("fstatat", "fstatat64") WRITES(name, sizeof(struct stat), call(AT_FDCWD, "/", p, 0));
  EACH("statfs", "statfs64") WRITES(name, sizeof(struct statfs), call("/", p));
  EACH("fstatfs", "fstatfs64") WRITES(name, sizeof(struct statfs), call(1, p));
  EACH("statvfs", "statvfs64") WRITES(name, sizeof(struct statvfs), call("/", p));
  EACH("fstatvfs", "fstatvfs64") WRITES(name, sizeof(struct statvfs), call(1, p));
  EACH("getcwd", "__getcwd_chk") WRITES(name, 2, chdir("/"), call(p, 2L, room));
  WRITES("realpath", 2, call("/.", p));
  WRITES("__realpath_chk", PATH_MAX, call("/.", p, room));
  EACH("readlink", "__readlink_chk") WRITES(name, 2, call("/proc/self/exe", p, 2L, room));
  EACH("readlinkat", "__readlinkat_chk") WRITES(name, 2, call(AT_FDCWD, "/proc/self/exe", p, 2L, room));
  READS("readlink", "/proc/self/exe", call(p, spare, 2L));
  READS("readlinkat", "/proc/self/exe", call(AT_FDCWD, p, spare, 2L));
  READS("fstatat", "/", call(AT_FDCWD, p, spare, 0));
  WRITES("tcgetattr", sizeof(termios), call(posix_openpt(O_RDWR | O_NOCTTY), p));
  READS("fdopen", "r", call(source(), p));
  WRITES("open_memstream", 8, call(p, spare));
  static const addrinfo numeric = {AI_NUMERICHOST};
  static addrinfo *addresses;
  READS("getaddrinfo", "127.0.0.1", call(p, nullptr, &numeric, &addresses));
  WRITES("getaddrinfo", 8, call("127.0.0.1", nullptr, &numeric, p));
  READS("if_nametoindex", "lo", call(p));
  READS("opendir", "/", call(p));
  EACH("pipe", "pipe2") WRITES(name, 8, call(p, 0));
  WRITES("socketpair", 8, call(AF_UNIX, SOCK_STREAM, 0, p));
  EACH("poll", "__poll_chk") WRITES(name, 16, call(p, 2L, 0, room));
  const timespec no_time = {};
  WRITES("ppoll", 16, call(p, 2L, &no_time, nullptr));
  USES("ppoll", no_time, call(spare, 0L, p, nullptr));
  READS("ppoll", "1234567", call(spare, 0L, &no_time, p));
  epoll_event readable = {EPOLLIN, {}};
  WRITES("epoll_wait", sizeof readable, const int set = epoll_create1(0); epoll_ctl(set, EPOLL_CTL_ADD, source(), &readable), call(set, p, 9, 0));
  WRITES("eventfd_read", 8, call(eventfd(1, 0), p));
}

static void processes() {
  WRITES("wait", 4, if (fork()) call(p));
  EACH("waitpid", "wait4") WRITES(name, 4, if (fork()) call(-1, p, 0, nullptr));
  WRITES("wait4", sizeof(rusage), if (fork()) call(-1, nullptr, 0, p));
  pthread_t thread;
  const auto idle = [](void *result) { return result; };
  WRITES("pthread_join", 8, pthread_create(&thread, nullptr, idle, nullptr), call(thread, p));
  WRITES("pthread_getname_np", 4, pthread_setname_np(pthread_self(), "abc"), call(pthread_self(), p, 16L));
  WRITES("sched_getaffinity", 128, call(0, 128L, p));
  READS("pthread_setname_np", "abc", call(pthread_self(), p));
  WRITES("wait3", 4, if (fork()) call(p, 0, nullptr));
  WRITES("waitid", sizeof(siginfo_t), if (fork()) call(P_ALL, 0, p, WEXITED));
  WRITES("sched_getparam", sizeof(sched_param), call(0, p));

  sem_t posted;
  sem_init(&posted, 0, 1);
  const timespec no_time = {};
  WRITES("sem_init", sizeof posted, call(p, 0, 1));
  EACH("sem_destroy", "sem_post", "sem_wait", "sem_trywait", "sem_timedwait") USES(name, posted, call(p, &no_time));
  USES("sem_timedwait", no_time, call(&posted, p));
  WRITES("sem_getvalue", 4, call(spare, p));

  sigset_t all;
  sigfillset(&all);
  const auto send = [&] { sigprocmask(SIG_BLOCK, &all, nullptr), raise(SIGUSR1); };
  EACH("sigemptyset", "sigfillset", "sigpending") WRITES(name, 8, call(p));
  EACH("sigprocmask", "pthread_sigmask") WRITES(name, 8, call(SIG_BLOCK, &all, p));
  WRITES("sigwait", 4, send(), call(&all, p));
  EACH("sigwaitinfo", "sigtimedwait") WRITES(name, sizeof(siginfo_t), send(), call(&all, p, &no_time));
  const long every = -1;
  EACH("sigprocmask", "pthread_sigmask") USES(name, every, call(SIG_BLOCK, p, nullptr));
  EACH("sigwait", "sigwaitinfo", "sigtimedwait") USES(name, every, send(), call(p, spare, &no_time));
  USES("sigtimedwait", no_time, send(), call(&all, spare, p));

  gethostname(spare, sizeof spare);
  const size_t host = strlen(spare) + 1;
  EACH("gethostname", "__gethostname_chk") WRITES(name, host, call(p, host, room));
  EACH("confstr", "__confstr_chk") WRITES(name, 3, call(_CS_PATH, p, 3L, room));
  WRITES("uname", sizeof(utsname), call(p));
  WRITES("sysinfo", sizeof(struct sysinfo), call(p));
  WRITES("getloadavg", 24, call(p, 3));
  EACH("getrandom", "getentropy") WRITES(name, 16, call(p, 16L, 0));
  EACH("getresuid", "getresgid") WRITES(name, 4, call(spare, spare, p));
  int groups = 1;
  WRITES("getgrouplist", 4, call("no such user", 7, p, &groups));
  void *found;
  EACH("getpwnam_r", "getgrnam_r") WRITES(name, 1024, call("root", spare, p, 1024L, &found));
  WRITES("getpwuid_r", sizeof(passwd), call(0, p, spare, sizeof spare, &found));
  WRITES("getgrgid_r", sizeof(group), call(0, p, spare, sizeof spare, &found));
  WRITES("time", 8, call(p));
  WRITES("gettimeofday", 16, call(p, nullptr));
  EACH("clock_gettime", "clock_getres") WRITES(name, 16, call(CLOCK_MONOTONIC, p));
  const itimerspec stopped = {};
  WRITES("getitimer", sizeof(itimerval), call(ITIMER_REAL, p));
  WRITES("setitimer", sizeof(itimerval), call(ITIMER_REAL, &stopped, p));
  WRITES("timerfd_gettime", sizeof stopped, call(timerfd_create(CLOCK_MONOTONIC, 0), p));
  USES("timerfd_settime", stopped, call(timerfd_create(CLOCK_MONOTONIC, 0), 0, p, nullptr));
}

static void go_through_rows() {
  converting();
  files();
  processes();
}
