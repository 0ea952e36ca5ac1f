/* leak/leak_check.c: runs a leak check on a stack of its own, and keeps its state across fork. */
#include "leak/leak_check.h"
#include "arch/stack_switch.h"
#include "base/options.h"
#include "heap/heap.h"
#include "leak/search.h"
#include "os/lock.h"
#include "os/output.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/threads.h"
#include "report/leaks.h"
#include "report/report.h"
#include <signal.h>

/* A program may define this function of <sanitizer/lsan_interface.h>. */
EXPORT __attribute__((weak)) int __lsan_is_turned_off(void);

THREAD_LOCAL int leak_check_pauses;

static struct lock lock; /* The thread that is running a check holds it. */
static bool has_heap, is_finished;
/* Whether other threads were running when this thread last forked. */
static THREAD_LOCAL bool had_other_threads;
static long known_process; /* It is stale after a fork that ran no handlers. */

void leak_check_start(bool owns_malloc) {
  has_heap = owns_malloc;
  known_process = process_id();
}

void leak_check_before_fork(void) { had_other_threads = threads_others_exist(); }

/* The other threads' registers are gone in the child, and may have held the only pointer to any
 * block. So the parent answers for the blocks that exist now, and the child only for those that it
 * allocates. */
void leak_check_in_forked_child(void) {
  if (had_other_threads && options.detect_leaks)
    leak_ignore_live_blocks();
  known_process = process_id();
  lock_release(&lock);
}

const char *leak_check_find(struct leak_search *search) {
  if (!has_heap)
    return "the program does not use vptrsan's malloc";
  if (!threads_never_started() && !search->is_snapshot && known_process != process_id())
    return "a threaded program made this process by _Fork or clone, not by fork";
  const char *problem = leak_find(search);
  /* A block that only a suppressed leak points to is suppressed too, so the search is repeated with
   * those leaks as roots. */
  while (!problem && search->count && report_suppress_leaks(search->leaks, search->count))
    problem = leak_find(search);
  return problem;
}

bool leak_check_try_lock(void) { return lock_try(&lock); }
void leak_check_unlock(void) { lock_release(&lock); }

static void search_and_report(void *context) {
  static bool has_told;
  struct leak_search *search = context;
  ASSERT(lock_is_held(&lock));
  /* This thread may have come from its signal stack. The kernel would now see that stack as unused
   * and put a handler over its live frames, so it is disabled meanwhile. */
  const struct signal_stack signal_stack = signals_disable_stack();
  const char *problem = leak_check_find(search);
  if (problem)
    output_unchecked(&has_told, "the leak check could not run, because %s.", problem);
  else if (search->count)
    report_leaks(search->leaks, search->count);
  signals_restore_stack(signal_stack);
}

/* Moves to the leak search's stack, because the thread's own may be small or nearly full. Signals
 * are blocked, because a handler of the program's could move pointers or wait for a stopped thread.
 * It releases the lock. */
static NOINLINE bool search_on_leak_stack(uintptr_t entry_point, bool is_final) {
  struct leak_search search = {
      .entry_point = entry_point, .frame = THIS_FRAME(), .is_final = is_final};
  const uint64_t blocked = signals_block(~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS)));
  stack_switch(&search, search_and_report, leak_stack_top());
  lock_release(&lock);
  signals_set_mask(blocked);
  return search.count;
}

/* This must not be inlined, because the search reads the saved registers from its frame. */
NOINLINE bool leak_check_run(uintptr_t entry_point, bool is_final) {
  if (!options.detect_leaks || !has_heap || is_finished || report_is_running() ||
      (__lsan_is_turned_off && __lsan_is_turned_off()) || !lock_acquire(&lock))
    return false;
  __builtin_unwind_init(); /* This saves the caller's registers in this frame. */
  return search_on_leak_stack(entry_point, is_final);
}

void leak_check_finish(void) { is_finished = true; }

void leak_check_set_ignored(uintptr_t address, bool is_ignored) {
  struct block block;
  if (!heap_find(address, &block) || !*block.state)
    return;
  if (is_ignored)
    *block.state |= STATE_IGNORED;
  else
    *block.state &= (block_state)~STATE_IGNORED;
}

void leak_check_pause(void) {
  heap_has_hooks = true; /* The fastest path of malloc does not look at the pauses. */
  leak_check_pauses++;
}

bool leak_check_resume(void) { return leak_check_pauses-- != 0; }
