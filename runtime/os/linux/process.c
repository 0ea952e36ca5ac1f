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

const char *process_executable(void) {
  static char path[OPTION_PATH_MAX];
  /* If AT_BASE is 0, the loader was run as a command, so /proc would name the loader. It has put
   * the program's name in AT_EXECFN. */
  if (!getauxval(AT_BASE) ||
      (!path[0] && SYSCALL(SYS_readlink, "/proc/thread-self/exe", path, sizeof path - 1) <= 0))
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
  SYSCALL(SYS_dup2, socket, STDIN_FILENO);
  SYSCALL(SYS_dup2, socket, STDOUT_FILENO);
  SYSCALL(SYS_close, STDERR_FILENO);
  SYSCALL(SYS_open, "/dev/null", O_WRONLY);
  SYSCALL(SYS_execve, arguments[0], arguments, no_variables);
  syscall_exit(127);
}

static NOINLINE long start(const char *const arguments[], int socket) {
  const long pid = SYSCALL(SYS_vfork);
  if (pid == 0)
    become(arguments, socket);
  return pid;
}

/* Moves a descriptor above 2. If the program has closed stderr, a socket with that number would be
 * sent the report. */
static int keep_off_standard_streams(int descriptor) {
  if (descriptor > STDERR_FILENO)
    return descriptor;
  const long copy = SYSCALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  SYSCALL(SYS_close, descriptor);
  return (int)copy;
}

int process_spawn(struct child *child, const char *const arguments[]) {
  int ends[2] = {-1, -1};
  const long error = SYSCALL(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  if (error)
    return (int)error;
  for (size_t i = 0; i < COUNT_OF(ends); i++)
    ends[i] = keep_off_standard_streams(ends[i]);
  const long pid = ends[0] < 0 || ends[1] < 0 ? -EMFILE : start(arguments, ends[1]);
  SYSCALL(SYS_close, ends[1]);
  if (pid < 0) {
    SYSCALL(SYS_close, ends[0]);
    return (int)pid;
  }
  *child = (struct child){(int)pid, ends[0]};
  return 0;
}

bool process_ask(struct child *child, struct slice question, struct text *answer, int timeout_ms) {
  if (SYSCALL(SYS_sendto, child->socket, question.data, question.size, MSG_NOSIGNAL) !=
      (long)question.size)
    return false;
  for (;;) {
    const long ready =
        SYSCALL(SYS_poll, (&(struct pollfd){child->socket, POLLIN, 0}), 1, timeout_ms);
    if (ready == -EINTR)
      continue;
    const size_t room = answer->capacity - answer->size - 1;
    const long got =
        ready > 0 ? SYSCALL(SYS_read, child->socket, answer->data + answer->size, room) : 0;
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
  SYSCALL(SYS_close, child->socket);
  SYSCALL(SYS_kill, child->pid, SIGKILL);
  while (SYSCALL(SYS_wait4, child->pid, NULL, 0, NULL) == -EINTR) {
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
