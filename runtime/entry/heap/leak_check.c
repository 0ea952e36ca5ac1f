/* entry/heap/leak_check.c: the leak check at exit, and <sanitizer/lsan_interface.h>. */
#include "base/options.h"
#include "entry/heap/entries.h"
#include "entry/heap/start.h"
#include "heap/heap.h"
#include "heap/leak.h"
#include "os/lock.h"
#include "os/output.h"
#include "report/leaks.h"
#include "report/report.h"
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>

#pragma GCC visibility push(default)
#include <sanitizer/lsan_interface.h>
#pragma GCC visibility pop
#pragma weak __lsan_is_turned_off

THREAD_LOCAL int leak_check_pauses;

static struct lock lock; /* One search at a time. */
static bool is_finished, had_other_threads, has_lost_threads;

/* The kernel gives this folder a link for each thread, and two more. */
void leak_check_before_fork(void) {
  struct stat tasks;
  had_other_threads = !__libc_single_threaded &&
                      (SYSCALL(SYS_stat, "/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3);
}

/* What the other threads held in their registers is gone, and would look leaked. */
void leak_check_in_forked_child(void) {
  has_lost_threads |= had_other_threads;
  lock_release(&lock);
}

/* Below this frame, the stack is the search's own. */
static NOINLINE bool search_and_report(uintptr_t door, bool is_final) {
  struct leak_search search = {.caller.stack_pointer = (uintptr_t)THIS_FRAME(),
                               .is_final = is_final};
  /* The frames below the program's own have gaps, where old pointers would hide leaks. */
  live_calls_caller_of(door, &search.caller);
  if (!live_calls_are_threads_own())
    search.caller.stack_pointer = 0;
  const char *problem = leak_find(&search);
  /* What only a suppressed leak points to is suppressed with it. */
  while (!problem && search.count && report_suppress_leaks(search.leaks, search.count))
    problem = leak_find(&search);
  if (problem)
    output_notice("the leak check could not run, because %s.", problem);
  else if (search.count)
    report_leaks(search.leaks, search.count);
  return !problem && search.count;
}

/* `door` is the function that the program called. */
static NOINLINE bool check(uintptr_t door, bool is_final) {
  if (!options.detect_leaks || !heap_library_owns_malloc || is_finished || has_lost_threads ||
      report_is_running() || (__lsan_is_turned_off && __lsan_is_turned_off()) ||
      !lock_acquire(&lock))
    return false;
  __builtin_unwind_init(); /* Puts the caller's registers in this frame. */
  const bool has_leaks = search_and_report(door, is_final);
  lock_release(&lock);
  return has_leaks;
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
  heap_is_watched = true;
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
