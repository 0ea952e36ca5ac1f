/* heap/world.c: stops every other thread, without ptrace. */
#include "heap/world.h"
#include "os/files.h"
#include "os/pages.h"
#include "os/syscall.h"
#include "os/threads.h"
#include <dirent.h>
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/single_threaded.h>
#include <ucontext.h>

/* glibc keeps this signal for setuid, so it lets no program block it, and debuggers pass it on. */
enum { STOP_SIGNAL = 33, MAX_THREADS = 1 << 17, PATIENCE_MS = 5000, HAS_RESTORER = 0x04000000 };

static struct stopped {
  int id;
  bool has_stopped;
  uintptr_t stack_pointer; /* 0 if it was not on its own stack. */
  uintptr_t control_block;
} threads[MAX_THREADS];
static size_t thread_count;
static int generation; /* Odd while the world is stopped. */
static bool is_final_stop;
static struct kernel_sigaction glibc_action;

void world_signal_return(void);
__asm__(".hidden world_signal_return\nworld_signal_return: mov $15, %eax\nsyscall");

static bool interrupted_a_sleep(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  return registers[REG_RAX] == -EINTR && *(const loose_u16 *)(registers[REG_RIP] - 2) == 0x050f;
}

static void on_stop_signal(int signal_number, siginfo_t *info, void *context) {
  if (info->si_code != SI_QUEUE) {
    if (glibc_action.handler)
      ((void (*)(int, siginfo_t *, void *))glibc_action.handler)(signal_number, info, context);
    return;
  }
  const int stop = __atomic_load_n(&generation, __ATOMIC_ACQUIRE);
  if (stop % 2 == 0)
    return;
  struct stopped *self = &threads[info->si_value.sival_int];
  if (threads_runs_on_own_stack())
    self->stack_pointer = (uintptr_t)THIS_FRAME();
  self->control_block = (uintptr_t)__builtin_thread_pointer();
  __atomic_store_n(&self->has_stopped, true, __ATOMIC_RELEASE); /* Pairs with wait_for. */
  while (__atomic_load_n(&generation, __ATOMIC_ACQUIRE) == stop)
    SYSCALL(SYS_futex, &generation, FUTEX_WAIT_PRIVATE, stop);
  while (is_final_stop && interrupted_a_sleep(context))
    SYSCALL(SYS_pause);
}

static bool is_listed(int id) {
  for (size_t i = thread_count; i--;)
    if (threads[i].id == id)
      return true;
  return false;
}

static void signal_thread(int id) {
  siginfo_t info;
  bytes_fill(&info, 0, sizeof info);
  info.si_code = SI_QUEUE;
  info.si_value.sival_int = (int)thread_count;
  threads[thread_count] = (struct stopped){.id = id};
  threads[thread_count++].has_stopped = id == SYSCALL(SYS_gettid);
  if (id != SYSCALL(SYS_gettid))
    SYSCALL(SYS_rt_tgsigqueueinfo, SYSCALL(SYS_getpid), id, STOP_SIGNAL, &info);
}

static bool signal_new_threads(void) {
  const int folder = files_open("/proc/self/task");
  if (folder < 0)
    return false;
  _Alignas(struct dirent64) char entries[2048];
  for (long got; (got = SYSCALL(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
    for (long at = 0; at < got; at += ((const struct dirent64 *)(entries + at))->d_reclen) {
      uint64_t id;
      if (slice_to_number(slice_of(((const struct dirent64 *)(entries + at))->d_name), 10, &id) &&
          !is_listed((int)id) && thread_count < MAX_THREADS)
        signal_thread((int)id);
    }
  files_close(folder);
  return true;
}

/* A thread that has ended, the main one included, or one of the kernel's own io_uring workers. */
static bool runs_no_code(int id) {
  TEXT_ON_STACK(path, 64);
  TEXT_ON_STACK(status, 128);
  text_add(&path, "/proc/self/task/%d/stat", id);
  if (files_read(path.data, &status) || slice_contains(text_slice(&status), "(iou-"))
    return true;
  struct slice line = text_slice(&status), after_name = slice_last(&line, ')');
  return slice_consume(&after_name, " Z") || slice_consume(&after_name, " X");
}

static bool wait_for(const struct stopped *thread) {
  enum { STEP_US = 100 };
  for (int waited = 0; waited < PATIENCE_MS * 1000 / STEP_US; waited++) {
    if (__atomic_load_n(&thread->has_stopped, __ATOMIC_ACQUIRE) ||
        (waited % 8 == 1 && runs_no_code(thread->id)))
      return true;
    SYSCALL(SYS_nanosleep, ((const long[]){0, STEP_US * 1000L}));
  }
  return false;
}

static void install_handler(void) {
  const struct kernel_sigaction ours = {on_stop_signal, SA_SIGINFO | SA_RESTART | HAS_RESTORER,
                                        world_signal_return, UINT64_MAX};
  struct kernel_sigaction before = {0};
  SYSCALL(SYS_rt_sigaction, STOP_SIGNAL, &ours, &before, sizeof ours.mask);
  if (before.handler != ours.handler && before.flags & SA_SIGINFO)
    glibc_action = before;
}

const char *world_stop(void) {
  thread_count = 0;
  if (__libc_single_threaded)
    return NULL;
  install_handler();
  __atomic_add_fetch(&generation, 1, __ATOMIC_RELEASE);
  /* A thread may start another before it stops. */
  const char *problem = NULL;
  for (size_t waited = 0; !problem;) {
    if (!signal_new_threads())
      problem = "/proc/self/task cannot be read";
    else if (waited == thread_count)
      return NULL;
    for (; waited < thread_count && !problem; waited++)
      problem = wait_for(&threads[waited]) ? NULL : "a thread would not stop";
  }
  world_resume(false);
  return problem;
}

void world_resume(bool is_final) {
  if (generation % 2 == 0)
    return;
  is_final_stop = is_final;
  __atomic_add_fetch(&generation, 1, __ATOMIC_RELEASE);
  SYSCALL(SYS_futex, &generation, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

/* Stacks without guards may share a mapping. Each has its thread's control block at the top. */
static bool has_thread_between(uintptr_t begin, uintptr_t end) {
  for (size_t i = 0; i < thread_count; i++)
    if (is_within(threads[i].control_block, begin, end - begin))
      return true;
  return is_within((uintptr_t)__builtin_thread_pointer(), begin, end - begin);
}

bool world_has_thread(uintptr_t control_block) {
  return has_thread_between(control_block, control_block + 1);
}

uintptr_t world_live_stack_start(uintptr_t begin, uintptr_t end, uintptr_t own_stack_pointer) {
  uintptr_t lowest = is_within(own_stack_pointer, begin, end - begin) ? own_stack_pointer : end;
  for (size_t i = 0; i < thread_count; i++)
    if (is_within(threads[i].stack_pointer, begin, lowest - begin))
      lowest = threads[i].stack_pointer;
  return lowest == end || has_thread_between(begin, lowest) ? begin : lowest;
}
