/* os/linux/snapshot.c: answers the requests of `vptrsan inspect`. */
#include "os/snapshot.h"
#include "os/files.h"
#include "os/inspect_format.h"
#include "os/linux/stop_signal.h"
#include "os/linux/syscall.h"
#include "os/linux/waits.h"
#include "os/pages.h"
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

_Static_assert((int)INSPECT_SIGNAL == (int)STOP_SIGNAL, "one handler serves both");

static snapshot_handler *handler;
/* These are the copies that have not been reaped. */
static long copies[16];

static void reap(void) {
  for (long *copy = copies; copy < copies + COUNT_OF(copies); copy++) {
    const long pid = __atomic_load_n(copy, __ATOMIC_RELAXED);
    if (pid && SYSCALL(SYS_wait4, pid, NULL, __WALL | WNOHANG, NULL))
      __atomic_store_n(copy, 0, __ATOMIC_RELAXED);
  }
}

static void on_request(siginfo_t *info, void *context) {
  struct inspect_request request = {0};
  bytes_copy(&request, &info->si_pid, sizeof request);
  reap();
  if (request.token)
    handler(request.token);
  waits_resume(context, &(struct wait_sample){request.call_number, request.first_argument,
                                              request.stack_pointer, request.pc});
}

/* Whoever starts a setuid program may send it signals, but must not see into it. */
void snapshot_start(snapshot_handler *new_handler) {
  const long file =
      getauxval(AT_SECURE) ? -1 : SYSCALL(SYS_memfd_create, INSPECT_MARK, MFD_CLOEXEC);
  if (file < 0)
    return;
  handler = new_handler;
  stop_signal_set_listener(INSPECT_CODE, on_request);
  SYSCALL(SYS_mmap, 0, PAGE_BYTES, PROT_NONE, MAP_PRIVATE, file, 0);
  files_close((int)file);
}

void snapshot_keep_listening(void) {
  if (handler)
    stop_signal_install();
}

static void take_name(const char *prefix, uint32_t token) {
  TEXT_ON_STACK(name, 16);
  text_add(&name, "%s%07x", prefix, token);
  SYSCALL(SYS_prctl, PR_SET_NAME, name.data);
}

/* A fault in the copy must not run the program's handlers, nor leave a core file. */
static void become_copy(uint32_t token) {
  const int fatal[] = {SIGALRM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  for (size_t i = 0; i < COUNT_OF(fatal); i++)
    SYSCALL(SYS_rt_sigaction, fatal[i], &(struct kernel_sigaction){0}, NULL, sizeof(uint64_t));
  SYSCALL(SYS_setrlimit, RLIMIT_CORE, (&(struct rlimit){0, 0}));
  SYSCALL(SYS_close_range, 0, ~0U, 0);
  for (int i = 0; i < INSPECT_DESCRIPTOR; i++)
    SYSCALL(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
  SYSCALL(SYS_setitimer, ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = INSPECT_SECONDS});
  signals_set_mask(~(SIGNAL_BIT(SIGALRM) | SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS)));
  take_name(INSPECT_WORKING, token);
}

bool snapshot_fork(uint32_t token) {
  long *free_place = copies;
  while (free_place < copies + COUNT_OF(copies) && *free_place)
    free_place++;
  if (free_place == copies + COUNT_OF(copies))
    return false;
  const long pid = SYSCALL(SYS_clone, 0); /* The copy's end raises no SIGCHLD. */
  if (pid == 0)
    become_copy(token);
  else if (pid > 0)
    __atomic_store_n(free_place, pid, __ATOMIC_RELAXED);
  return pid == 0;
}

void snapshot_answer(uint32_t token, struct slice answer) {
  const long file = SYSCALL(SYS_memfd_create, "answer", 0);
  if (file < 0 || !files_write((int)file, answer) ||
      (file != INSPECT_DESCRIPTOR && SYSCALL(SYS_dup3, file, INSPECT_DESCRIPTOR) < 0))
    syscall_exit(1);
  take_name(INSPECT_READY, token);
  signals_set_mask(~SIGNAL_BIT(SIGALRM));
  for (;;)
    SYSCALL(SYS_ppoll, NULL, 0, NULL);
}
