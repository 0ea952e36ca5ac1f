/* os/linux/process.c: reads this process's environment, ends it, and runs child processes. */
#include "os/process.h"
#include "base/options.h"
#include "os/linux/syscall.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern void *__libc_stack_end;

const char *process_getenv(const char *name) {
  char **variables = environ;
  /* libc has not started. The kernel left argc, argv and the environment on the stack. */
  if (!variables) {
    const long *count = __libc_stack_end;
    variables = (char **)(count + 1 + *count + 1);
  }
  for (; *variables; variables++) {
    const char *at = *variables, *wanted = name;
    while (*wanted && *at == *wanted)
      at++, wanted++;
    if (!*wanted && *at == '=')
      return at + 1;
  }
  return NULL;
}

static bool read_link(const char *link, char *path) {
  return SYSCALL(SYS_readlinkat, AT_FDCWD, link, path, OPTION_PATH_MAX - 1) > 0;
}

const char *process_executable(void) {
  static char path[OPTION_PATH_MAX];
  /* If AT_BASE is 0, the loader was run as a command, so /proc would name the loader. It has put
   * the program's name in AT_EXECFN. */
  /* The second link serves once the main thread has ended. */
  if (!getauxval(AT_BASE) ||
      (!path[0] && !read_link("/proc/self/exe", path) && !read_link("/proc/thread-self/exe", path)))
    return (const char *)getauxval(AT_EXECFN);
  return path;
}

long process_id(void) { return SYSCALL(SYS_getpid); }

void process_exit(int status) { syscall_exit(status); }

void process_die_by(int signal_number) {
  const uint64_t set = SIGNAL_BIT(signal_number);
  SYSCALL(SYS_rt_sigaction, signal_number, &(struct kernel_sigaction){0}, NULL, sizeof set);
  SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
  SYSCALL(SYS_tgkill, SYSCALL(SYS_getpid), SYSCALL(SYS_gettid), signal_number);
  syscall_exit(128 + signal_number);
}

/* Replaces a child of vfork with the program. It is inlined, because the child shares its parent's
 * stack and must never return from a function. */
ALWAYS_INLINE _Noreturn void become(const char *const arguments[], int socket) {
  static const char *const no_variables[] = {NULL};
  SYSCALL(SYS_dup3, socket, STDIN_FILENO);
  SYSCALL(SYS_dup3, socket, STDOUT_FILENO);
  SYSCALL(SYS_close, STDERR_FILENO);
  SYSCALL(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
  SYSCALL(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
  SYSCALL(SYS_execve, arguments[0], arguments, no_variables);
  syscall_exit(127);
}

static NOINLINE long start(const char *const arguments[], int socket) {
  const long pid = SYSCALL(SYS_clone, CLONE_VM | CLONE_VFORK | SIGCHLD);
  if (pid == 0)
    become(arguments, socket);
  return pid;
}

/* Starts the program as a grandchild. The process in between has no exit signal, and ends at once.
 */
static NOINLINE long start_detached(const char *const arguments[], int socket) {
  volatile long pid = -ECHILD;
  const uint64_t blocked = signals_set_mask(UINT64_MAX);
  const long between = SYSCALL(SYS_clone, CLONE_VM | CLONE_VFORK);
  if (between == 0) {
    pid = start(arguments, socket);
    syscall_exit(0);
  }
  if (between > 0)
    SYSCALL(SYS_wait4, between, NULL, __WALL, NULL);
  signals_set_mask(blocked);
  return between < 0 ? between : pid;
}

static bool adopts_orphans(void) {
  int is_subreaper = 0;
  SYSCALL(SYS_prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper || process_id() == 1;
}

int process_spawn(struct child *child, const char *const arguments[]) {
  int ends[2] = {-1, -1};
  const long error = SYSCALL(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  if (error)
    return (int)error;
  struct kept_file own = kept_files_keep(ends[0]), childs = kept_files_keep(ends[1]);
  const bool has_socket = own.descriptor && childs.descriptor;
  long pid =
      has_socket && !adopts_orphans() ? start_detached(arguments, childs.descriptor) : -EMFILE;
  const bool detaches = pid > 0;
  if (has_socket && !detaches) /* An emulator may refuse a child that has no exit signal. */
    pid = start(arguments, childs.descriptor);
  kept_files_close(&childs);
  if (pid < 0) {
    kept_files_close(&own);
    return (int)pid;
  }
  *child = (struct child){(int)pid, own, detaches};
  return 0;
}

bool process_ask(struct child *child, struct slice question, struct text *answer, int timeout_ms) {
  if (SYSCALL(SYS_sendto, child->socket.descriptor, question.data, question.size, MSG_NOSIGNAL) !=
      (long)question.size)
    return false;
  for (;;) {
    struct timespec limit = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    const long ready = SYSCALL(SYS_ppoll, (&(struct pollfd){child->socket.descriptor, POLLIN, 0}),
                               1, timeout_ms < 0 ? NULL : &limit);
    if (ready == -EINTR)
      continue;
    const size_t room = answer->capacity - answer->size - 1;
    const long got =
        ready > 0 ? SYSCALL(SYS_read, child->socket.descriptor, answer->data + answer->size, room)
                  : 0;
    if (got <= 0)
      return false;
    answer->size += (size_t)got;
    if (answer->size >= 2 && slice_is((struct slice){answer->data + answer->size - 2, 2}, "\n\n"))
      return true;
  }
}

void process_stop(struct child *child) {
  if (!child->pid)
    return;
  /* A detached child's id may have passed to another process, unless its end of the socket is open.
   */
  struct pollfd hang_up = {child->socket.descriptor, 0, 0};
  if (!child->is_detached || (kept_files_is_open(child->socket) &&
                              SYSCALL(SYS_ppoll, &hang_up, 1, &(struct timespec){0}) == 0))
    SYSCALL(SYS_kill, child->pid, SIGKILL);
  kept_files_close(&child->socket);
  while (!child->is_detached && SYSCALL(SYS_wait4, child->pid, NULL, 0, NULL) == -EINTR) {
  }
  *child = (struct child){0};
}

void process_run_in_helper(void (*work)(void *context), void *context) {
  enum { FREED_DESCRIPTORS = 16 };
  /* The program's handlers must not run in the child, which is on this thread's stack. */
  const uint64_t blocked = signals_set_mask(UINT64_MAX);
  const long pid = SYSCALL(SYS_clone, CLONE_VM | CLONE_VFORK);
  if (pid == 0) {
    for (int i = 1; i <= FREED_DESCRIPTORS; i++)
      SYSCALL(SYS_close, STDERR_FILENO + i);
    work(context);
    syscall_exit(0);
  }
  if (pid > 0)
    SYSCALL(SYS_wait4, pid, NULL, __WALL, NULL);
  signals_set_mask(blocked);
}
