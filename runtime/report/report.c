/* report/report.c: takes a fault through diagnosis and printing to the process's end. */
#include "report/report.h"
#include "base/options.h"
#include "os/debugger.h"
#include "os/lock.h"
#include "os/output.h"
#include "os/process.h"
#include "os/stack_switch.h"
#include "report/describe.h"
#include "report/json.h"
#include "report/print.h"
#include "report/suppressions.h"
#include "trace/unwind.h"
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdlib.h>

#pragma weak __asan_on_error

#define REPORT_STACK_BYTES (256 * KB)
enum { SEEN_SLOTS = 1 << 14 };

struct memory_oracle memory_oracle;

static struct lock lock; /* Guards the report stack, and all of this folder's state. */
static void *unwinder_escape[5];
static bool is_unwinding, has_failed, has_crashed;
static void (*death_callback)(void);

/* Faults that are dealt with, by a hash of their site or their stack. */
static uint64_t seen[SEEN_SLOTS];

static uint64_t *seen_slot(uint64_t key) {
  size_t at = key * HASH_MULTIPLIER >> 50;
  for (size_t probes = 0; probes < 8 && seen[at] && seen[at] != key; probes++)
    at = (at + 1) % SEEN_SLOTS;
  return &seen[at];
}

bool report_is_running(void) { return lock.owner == __builtin_thread_pointer(); }
bool report_has_failed(void) { return has_failed; }
void report_set_death_callback(void (*callback)(void)) { death_callback = callback; }
bool report_has_death_callback(void) { return death_callback; }
bool report_acquire_crash_state(void) {
  return !__atomic_exchange_n(&has_crashed, true, __ATOMIC_RELAXED);
}

void report_after_fork(void) {
  lock_release(&lock);
  has_failed = false;
}

void report_die(int signal_number) {
  void (*const callback)(void) = __atomic_exchange_n(&death_callback, NULL, __ATOMIC_RELAXED);
  if (callback) { /* A fuzzer's: it saves the input, and must not see a second crash. */
    callback();
    if (!options.abort_on_error)
      signal_number = 0;
  }
  if (signal_number)
    process_die_by(signal_number);
  if (options.abort_on_error && callback)
    process_die_by(SIGABRT);
  if (options.abort_on_error) /* Test frameworks catch this, and name the test. */
    abort();
  for (;;)
    SYSCALL(SYS_exit_group, options.exitcode);
}

void report_check_for_own_fault(void) {
  if (!report_is_running())
    return;
  if (is_unwinding)
    __builtin_longjmp(unwinder_escape, 1);
  print_flush();
  output_notice("a second fault struck while the first was being reported; the process's memory is "
                "too damaged to say more.");
  report_die(0);
}

/* A handler that ran now might report, or leave by longjmp with the lock held. Faults must still
 * get through, even if this is itself their handler. */
void report_exclusively(void (*work)(void *context), void *context) {
  static char *stack;
  const uint64_t all_but_faults =
      ~((uint64_t)1 << (SIGSEGV - 1) | (uint64_t)1 << (SIGBUS - 1) | (uint64_t)1 << (SIGABRT - 1));
  uint64_t blocked;
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &all_but_faults, &blocked, sizeof blocked);
  if (lock_acquire(&lock)) {
    pages_reserve_once((void **)&stack, REPORT_STACK_BYTES, "reports");
    stack_switch(context, work, stack + REPORT_STACK_BYTES);
    print_flush();
    symbolize_finish();
    lock_release(&lock);
  } else {
    work(context);
  }
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

static NOINLINE void unwind_guarded(struct finding *f, uintptr_t pc) {
  is_unwinding = true;
  if (!__builtin_setjmp(unwinder_escape))
    unwind_by_tables(pc, f->frames, COUNT_OF(f->frames), &f->depth);
  is_unwinding = false;
}

static void find_stack(struct finding *f) {
  const struct fault *fault = f->fault;
  unwind_guarded(f, fault->interrupted_pc ? fault->interrupted_pc : fault->frame->return_address);
  if (fault->interrupted_pc) {
    f->frames[0] = fault->interrupted_pc + 1;
    f->depth = max_size(f->depth, 1);
  } else if (f->depth < 2) { /* Built without unwind tables. */
    f->depth = unwind_by_links(fault->frame, f->frames, COUNT_OF(f->frames));
  }
}

static uint64_t site_key(const struct fault *fault) {
  return fault->interrupted_pc ? fault->interrupted_pc : fault->frame->return_address;
}

/* A suppression may match any frame, so it is remembered for the whole stack and the object's. */
static uint64_t stack_key(const struct fault *fault) {
  struct place place = {0};
  if (memory_oracle.locate && fault->address < ADDRESS_LIMIT)
    memory_oracle.locate(fault->address, fault->frame, &place);
  uint64_t key =
      depot_hash_frame(depot_capture_slowly(fault->frame, EVENT_OTHER, fault->kind), place.began);
  key = depot_hash_frame(depot_hash_frame(key, place.ended), site_key(fault));
  return fault->verdict ? depot_hash_frame(key, fault->verdict->cell + fault->verdict->state) : key;
}

static void handle_fault(void *context) {
  const struct fault *fault = context;
  struct finding *f = finding_start();
  f->fault = fault;
  f->kind = fault->kind;
  find_stack(f);
  if (fault->verdict)
    describe_object(f);
  else
    describe_access(f);
  /* After a signal, the instruction would only fault again. */
  if (!fault->signal_number && f->kind != KIND_PURE_VIRTUAL_CALL && suppressions_match(f)) {
    *seen_slot(stack_key(fault)) = stack_key(fault);
    return;
  }

  const bool halts = options.halt_on_error || fault->is_fatal;
  if (halts)
    report_acquire_crash_state();
  has_failed = true;
  *seen_slot(site_key(fault)) = site_key(fault);
  if (__asan_on_error)
    __asan_on_error();
  print_finding(f);
  json_log(f, 0);
  debugger_stop_at(f->frames[0]);
  if (halts) {
    symbolize_finish();
    /* The lock stays held, so that other threads' reports do not follow this one. */
    report_die(f->kind >= KIND_STACK_OVERFLOW ? fault->signal_number : 0);
  }
}

void report_fault(const struct fault *fault) {
  if (report_is_running()) /* The program's own callback has gone wrong. */
    report_die(0);
  if (!fault->is_fatal && *seen_slot(site_key(fault)) == site_key(fault))
    return;
  if (!fault->signal_number && *seen_slot(stack_key(fault)) == stack_key(fault))
    return;
  report_exclusively(handle_fault, (void *)fault);
}
