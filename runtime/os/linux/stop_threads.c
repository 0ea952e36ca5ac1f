/* os/linux/stop_threads.c: stops every other thread by sending it a signal whose handler waits. */
#include "os/stop_threads.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/futex.h"
#include "os/linux/stop_signal.h"
#include "os/linux/syscall.h"
#include "os/linux/waits.h"
#include "os/pages.h"
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <time.h>

enum { MAX_THREADS = 1 << 17, PATIENCE_MS = 5000, NO_TIMER = -1 };

/* The threads of the process. The first is the one that stops the others. */
static struct stopped {
  int id, timer;
  bool was_signalled, has_stopped, has_gone;
  struct wait_sample wait;
  const struct frame_record *frame; /* The thread's innermost frame. */
  struct stack_base base;
  uintptr_t control_block;
} threads[MAX_THREADS];
static size_t thread_count;
static int generation; /* This count is odd while the threads are stopped. */

static void describe_self(struct stopped *self, const struct frame_record *frame) {
  self->frame = frame;
  self->base = threads_stack_base();
  self->control_block = (uintptr_t)__builtin_thread_pointer();
  /* This pairs with the load in is_still. */
  __atomic_store_n(&self->has_stopped, true, __ATOMIC_RELEASE);
}

static void on_stop_signal(siginfo_t *info, void *context) {
  struct stopped *self = &threads[(unsigned)info->si_value.sival_int % MAX_THREADS];
  struct wait_sample wait = {0};
  const int stop = __atomic_load_n(&generation, __ATOMIC_ACQUIRE);
  /* The signal may be left over from an earlier stop. */
  if (stop % 2 && self->id == SYSCALL(SYS_gettid)) {
    wait = self->wait;
    describe_self(self, THIS_FRAME());
    while (__atomic_load_n(&generation, __ATOMIC_ACQUIRE) == stop)
      futex_wait(&generation, stop, FUTEX_NO_LIMIT);
  }
  waits_resume(context, &wait);
}

static bool is_listed(int id) {
  for (size_t i = thread_count; i--;)
    if (threads[i].id == id)
      return true;
  return false;
}

static void send_signal(struct stopped *thread) {
  siginfo_t info;
  bytes_fill(&info, 0, sizeof info);
  info.si_code = SI_QUEUE;
  info.si_value.sival_int = (int)(thread - threads);
  thread->was_signalled =
      SYSCALL(SYS_rt_tgsigqueueinfo, SYSCALL(SYS_getpid), thread->id, STOP_SIGNAL, &info) == 0;
}

/* Starts a timer on the thread's CPU time. The kernel raises such a timer's signal only as the
 * thread returns to its own code, so the signal interrupts no system call. */
static bool start_timer(struct stopped *thread) {
  enum { THREAD_CPU_CLOCK = 6 };
  struct sigevent event = {.sigev_value.sival_int = (int)(thread - threads),
                           .sigev_signo = STOP_SIGNAL,
                           .sigev_notify = SIGEV_THREAD_ID,
                           ._sigev_un._tid = thread->id};
  const clockid_t clock = (clockid_t)(~(unsigned)thread->id << 3 | THREAD_CPU_CLOCK);
  /* A timer that is due when it is set would fire at once, wherever the thread is. */
  const struct itimerspec soon = {.it_value.tv_nsec = 100000};
  return SYSCALL(SYS_timer_create, clock, &event, &thread->timer) == 0 &&
         SYSCALL(SYS_timer_settime, thread->timer, 0, &soon, NULL) == 0;
}

/* Signals a sleeping thread. A running thread gets a timer instead, because it might enter a system
 * call after the sample and before the signal. A later attempt may still find it asleep. */
static void try_to_stop(struct stopped *thread) {
  if (!thread->was_signalled && (waits_sample(thread->id, &thread->wait) ||
                                 (thread->timer == NO_TIMER && !start_timer(thread))))
    send_signal(thread);
}

static void list_thread(int id) {
  threads[thread_count++] = (struct stopped){.id = id, .timer = NO_TIMER};
}

static bool list_new_threads(void) {
  const int folder = files_open("/proc/self/task");
  if (folder < 0)
    return false;
  _Alignas(struct dirent64) char entries[2048];
  for (long got; (got = SYSCALL(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
    for (long at = 0; at < got; at += ((const struct dirent64 *)(entries + at))->d_reclen) {
      uint64_t id;
      if (slice_to_number(slice_of(((const struct dirent64 *)(entries + at))->d_name), 10, &id) &&
          !is_listed((int)id) && thread_count < MAX_THREADS)
        list_thread((int)id);
    }
  files_close(folder);
  return true;
}

/* Returns whether the thread has ended or is one of the kernel's io_uring workers. Neither would
 * ever handle a signal. */
static bool runs_no_code(int id) {
  TEXT_ON_STACK(path, 64);
  TEXT_ON_STACK(status, 128);
  text_add(&path, "/proc/self/task/%d/stat", id);
  const int error = files_read(path.data, &status);
  if (error == -ENOENT || error == -ESRCH || slice_contains(text_slice(&status), "(iou-"))
    return true;
  struct slice line = text_slice(&status), after_name = slice_last(&line, ')');
  return slice_consume(&after_name, " Z") || slice_consume(&after_name, " X");
}

static bool is_still(const struct stopped *thread) {
  return thread->has_gone || __atomic_load_n(&thread->has_stopped, __ATOMIC_ACQUIRE);
}

/* Stops the listed threads from `first` on. It gives up when none has stopped for too long. */
static bool stop_listed(size_t first) {
  enum { STEP_US = 100 };
  size_t fewest = SIZE_MAX;
  for (int waited = 0; waited < PATIENCE_MS * 1000 / STEP_US; waited++) {
    size_t running = 0;
    for (struct stopped *thread = threads + first; thread < threads + thread_count; thread++) {
      if (is_still(thread))
        continue;
      running++;
      thread->has_gone = waited % 8 == 7 && runs_no_code(thread->id);
      try_to_stop(thread);
    }
    if (!running)
      return true;
    if (running < fewest) {
      fewest = running;
      waited = 0;
    }
    clock_sleep_ns(STEP_US * 1000L);
  }
  return false;
}

const char *stop_threads(const struct frame_record *frame) {
  thread_count = 0;
  list_thread((int)SYSCALL(SYS_gettid));
  describe_self(threads, frame);
  if (threads_never_started())
    return NULL;
  stop_signal_set_listener(SI_QUEUE, on_stop_signal);
  stop_signal_set_listener(SI_TIMER, on_stop_signal);
  /* The count is already odd in a child that was forked during a stop. */
  __atomic_store_n(&generation, (generation + 1) | 1, __ATOMIC_RELEASE);
  /* Repeat until no new thread appears, because a thread may start another before it stops. */
  const char *problem = NULL;
  for (size_t stopped = 1; !problem; stopped = thread_count) {
    if (!list_new_threads())
      problem = "/proc/self/task cannot be read (is /proc mounted, and a descriptor free?)";
    else if (stopped == thread_count)
      return NULL;
    else if (!stop_listed(stopped))
      problem = "a thread would not stop";
  }
  stop_threads_resume();
  return problem;
}

void stop_threads_resume(void) {
  if (generation % 2 == 0)
    return;
  for (size_t i = 0; i < thread_count; i++)
    if (threads[i].timer != NO_TIMER)
      SYSCALL(SYS_timer_delete, threads[i].timer);
  __atomic_add_fetch(&generation, 1, __ATOMIC_RELEASE);
  futex_wake(&generation, FUTEX_ALL_THREADS);
}

static bool has_thread(uintptr_t control_block) {
  for (size_t i = 0; i < thread_count; i++)
    if (threads[i].control_block == control_block)
      return true;
  return false;
}

/* glibc keeps a finished thread's stack, with its thread-local variables, for the next thread. Only
 * the control block at the top is still in use. That block starts with its own address, and further
 * on it holds the start and the size of the stack, including the guard. */
uintptr_t stop_threads_skip_finished_stack(uintptr_t guard, uintptr_t begin, uintptr_t end) {
  enum { BLOCK_ALIGNMENT = 64 };
  const uintptr_t top_page = end - PAGE_BYTES;
  if (threads_never_started() || !pages_are_readable(top_page))
    return begin;
  uintptr_t block = top_page;
  while (block < end && word_at(block) != block)
    block += BLOCK_ALIGNMENT;
  for (uintptr_t at = block; at + sizeof at < end; at += sizeof at)
    if (word_at(at) == guard && word_at(at + sizeof at) == end - guard)
      return has_thread(block) ? begin : block;
  return begin;
}

bool stop_threads_find_stack(uintptr_t begin, uintptr_t end, struct stopped_stack *stack) {
  const struct stopped *lowest = NULL;
  for (const struct stopped *thread = threads; thread < threads + thread_count; thread++)
    if (is_within(thread->base.end, begin, end - begin) &&
        (!lowest || thread->base.end < lowest->base.end))
      lowest = thread;
  if (lowest)
    *stack = (struct stopped_stack){lowest->frame, lowest->base, lowest == threads};
  return lowest;
}
