/* entry/api/leak_interface.c: the leak check at exit, and <sanitizer/lsan_interface.h>. */
#include "arch/stack_switch.h"
#include "base/options.h"
#include "entry/linux/entries.h"
#include "entry/linux/heap_library.h"
#include "heap/heap.h"
#include "leak/search.h"
#include "os/linux/syscall.h"
#include "os/lock.h"
#include "os/output.h"
#include "report/leaks.h"
#include "report/report.h"
#include <signal.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>

#pragma GCC visibility push(default)
#include <sanitizer/lsan_interface.h>
#pragma GCC visibility pop
#pragma weak __lsan_is_turned_off

THREAD_LOCAL int leak_check_pauses;

static struct lock lock; /* One search at a time. */
static bool is_finished;
static THREAD_LOCAL bool had_other_threads; /* When this thread last forked. */
static long noted_process;                  /* It is stale after a fork that ran no handlers. */

__attribute__((constructor)) static void note_process(void) { noted_process = SYSCALL(SYS_getpid); }

/* The kernel gives this folder a link for each thread, and two more. */
void leak_check_before_fork(void) {
  struct stat tasks;
  had_other_threads = !__libc_single_threaded &&
                      (SYSCALL(SYS_stat, "/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3);
}

/* The other threads' registers are gone, and may have held the only pointer to any block. So the
 * parent answers for the blocks that exist now, and the child for those that it allocates. */
void leak_check_in_forked_child(void) {
  if (had_other_threads && options.detect_leaks)
    leak_ignore_live_blocks();
  note_process();
  lock_release(&lock);
}

static void search_and_report(void *context) {
  static bool has_told;
  struct leak_search *search = context;
  /* Seeing this thread off its signal stack, the kernel would put a handler over live frames. */
  stack_t signal_stack = {.ss_flags = SS_DISABLE};
  SYSCALL(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, &signal_stack);
  const char *problem = !__libc_single_threaded && noted_process != SYSCALL(SYS_getpid)
                            ? "a threaded program made this process by _Fork or clone, not by fork"
                            : leak_find(search);
  /* What only a suppressed leak points to is suppressed with it. */
  while (!problem && search->count && report_suppress_leaks(search->leaks, search->count))
    problem = leak_find(search);
  if (problem)
    output_unchecked(&has_told, "the leak check could not run, because %s.", problem);
  else if (search->count)
    report_leaks(search->leaks, search->count);
  SYSCALL(SYS_sigaltstack, &signal_stack, NULL);
}

/* The thread's own stack may be small or nearly full. A handler of the program's must not run
 * meanwhile, since it could move pointers or wait for a stopped thread. */
static NOINLINE bool search_on_leak_stack(uintptr_t entry_point, bool is_final) {
  struct leak_search search = {
      .entry_point = entry_point, .frame = THIS_FRAME(), .is_final = is_final};
  const uint64_t all_but_faults = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS));
  uint64_t blocked = 0;
  SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &all_but_faults, &blocked, sizeof blocked);
  stack_switch(&search, search_and_report, leak_stack_top());
  lock_release(&lock);
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
  return search.count;
}

/* `entry_point` is the function that the program called. */
static NOINLINE bool check(uintptr_t entry_point, bool is_final) {
  if (!options.detect_leaks || !heap_library_owns_malloc || is_finished || report_is_running() ||
      (__lsan_is_turned_off && __lsan_is_turned_off()) || !lock_acquire(&lock))
    return false;
  __builtin_unwind_init(); /* Puts the caller's registers in this frame. */
  return search_on_leak_stack(entry_point, is_final);
}

bool leak_check_at_exit(void) { return check((uintptr_t)exit, true); }

int __lsan_do_recoverable_leak_check(void) {
  return check((uintptr_t)__lsan_do_recoverable_leak_check, false);
}

void __lsan_do_leak_check(void) {
  const bool has_leaks = check((uintptr_t)__lsan_do_leak_check, false);
  is_finished = true;
  if (has_leaks && options.exitcode)
    report_die(0);
}

void __lsan_disable(void) {
  heap_has_hooks = true;
  leak_check_pauses++;
}

void __lsan_enable(void) {
  if (!leak_check_pauses--)
    output_die("__lsan_enable was called without __lsan_disable.");
}

void __lsan_ignore_object(const void *p) {
  struct block block;
  if (heap_find((uintptr_t)p, &block) && *block.state)
    *block.state |= STATE_IGNORED;
}

/* All that the program has mapped is a root already; only a region in the heap needs more. */
void __lsan_register_root_region(const void *p, size_t size) {
  if (size)
    __lsan_ignore_object(p);
}

void __lsan_unregister_root_region(const void *p, size_t size) {
  struct block block;
  if (size && heap_find((uintptr_t)p, &block))
    *block.state &= (block_state)~STATE_IGNORED;
}
