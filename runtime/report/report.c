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
static void (*text_callback)(const char *text);
static struct report_facts latest;

/* Faults that are dealt with, by a hash of their site or their stack. */
static uint64_t seen[SEEN_SLOTS];

static uint64_t *seen_slot(uint64_t key) {
  size_t at = key * HASH_MULTIPLIER >> 50;
  for (size_t probes = 0; probes < 8 && seen[at] && seen[at] != key; probes++)
    at = (at + 1) % SEEN_SLOTS;
  return &seen[at];
}

static bool is_seen(uint64_t key) { return *seen_slot(key) == key; }
static void set_seen(uint64_t key) { *seen_slot(key) = key; }

bool report_is_running(void) { return lock.owner == __builtin_thread_pointer(); }
bool report_has_failed(void) { return has_failed; }
void report_set_death_callback(void (*callback)(void)) { death_callback = callback; }
bool report_has_death_callback(void) { return death_callback; }
void report_set_text_callback(void (*callback)(const char *text)) { text_callback = callback; }
const struct report_facts *report_latest(void) { return &latest; }
bool report_acquire_crash_state(void) {
  return !__atomic_exchange_n(&has_crashed, true, __ATOMIC_RELAXED);
}

void report_wait(void) {
  if (lock_acquire(&lock))
    lock_release(&lock);
}

/* A child answers for its own faults, even at a site that its parent has reported. */
void report_after_fork(void) {
  lock_release(&lock);
  if (has_failed)
    bytes_fill(seen, 0, sizeof seen);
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
  syscall_exit(options.exitcode);
}

static _Noreturn void die_of_second_fault(void) {
  print_flush();
  output_notice("a second fault struck while the first was being reported: the process's memory is "
                "damaged, or a callback of the program's has a bug. Fix the first fault.");
  report_die(0);
}

void report_check_for_own_fault(void) {
  if (report_is_running() && is_unwinding)
    __builtin_longjmp(unwinder_escape, 1);
  if (report_is_running())
    die_of_second_fault();
}

/* A handler that ran now might report, or leave by longjmp with the lock held. Faults must still
 * get through, even if this is itself their handler. Returns the mask that was in force. */
static uint64_t admit_only_faults(void) {
  const uint64_t mask = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) |
                          SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGABRT));
  uint64_t before = 0;
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
  return before;
}

struct job {
  void (*work)(void *context);
  void *context;
};

static void with_lock(struct job job) {
  const uint64_t blocked = admit_only_faults();
  const bool is_outermost = lock_acquire(&lock);
  job.work(job.context);
  if (is_outermost)
    lock_release(&lock);
  SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

/* Seeing this thread off its signal stack, the kernel would put a second fault's handler over the
 * frames of the first. */
static void run_without_signal_stack(void *context) {
  const struct job *job = context;
  stack_t signal_stack = {.ss_flags = SS_DISABLE};
  SYSCALL(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, &signal_stack);
  job->work(job->context);
  print_flush();
  symbolize_finish();
  SYSCALL(SYS_sigaltstack, &signal_stack, NULL);
}

static void run_on_report_stack(void *context) {
  static char *stack;
  const struct job *job = context;
  pages_reserve_once((void **)&stack, REPORT_STACK_BYTES, "reports");
  if (is_within((uintptr_t)THIS_FRAME(), (uintptr_t)stack, REPORT_STACK_BYTES)) {
    job->work(job->context);
    print_flush();
  } else {
    stack_switch(context, run_without_signal_stack, stack + REPORT_STACK_BYTES);
  }
}

void report_exclusively(void (*work)(void *context), void *context) {
  with_lock((struct job){run_on_report_stack, &(struct job){work, context}});
}

static NOINLINE void unwind_guarded(struct finding *f, uintptr_t pc) {
  is_unwinding = true;
  if (!__builtin_setjmp(unwinder_escape))
    unwind_by_tables(pc, f->frames, COUNT_OF(f->frames), &f->depth);
  is_unwinding = false;
  admit_only_faults(); /* A fault's handler was left by a jump, with its signal blocked. */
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
  uint64_t key = depot_hash_frame(depot_hash_frame(DEPOT_NO_CALLERS, fault->kind), place.began);
  key = depot_hash_frame(key, place.ended);
  const struct frame_link *link = fault->frame;
  for (size_t left = FINDING_MAX_FRAMES; link && left; left--, link = unwind_step(link))
    key = depot_hash_frame(key, link->return_address);
  return fault->verdict ? depot_hash_frame(key, fault->verdict->cell + fault->verdict->state) : key;
}

static bool is_dealt_with(const struct fault *fault) {
  return (!fault->is_fatal && is_seen(site_key(fault))) ||
         (!fault->signal_number && is_seen(stack_key(fault)));
}

struct incident {
  const struct fault *fault;
  bool halts;
  int final_signal;      /* That of a plain crash. */
  uintptr_t reported_pc; /* 0 if the fault was suppressed. */
  bool has_debugger;
};

static void diagnose_and_print(void *context) {
  struct incident *incident = context;
  const struct fault *fault = incident->fault;
  struct finding *f = finding_start();
  f->fault = fault;
  f->kind = fault->kind;
  find_stack(f);
  if (fault->verdict)
    describe_object(f);
  else
    describe_access(f);
  /* After a signal, the instruction would only fault again. */
  if (!fault->signal_number && f->kind != KIND_PURE_VIRTUAL_CALL && suppressions_match(f))
    return set_seen(stack_key(fault));

  if (incident->halts)
    report_acquire_crash_state();
  has_failed = true;
  set_seen(site_key(fault));
  print_finding(f);
  json_log(f, 0);
  latest = (struct report_facts){f->kind, f->frames[0] - 1, fault->address, fault->size,
                                 fault->is_write};
  incident->final_signal = f->kind >= KIND_STACK_OVERFLOW ? fault->signal_number : 0;
  incident->reported_pc = f->frames[0];
  incident->has_debugger = debugger_is_attached();
}

/* It ends on the program's own stack, where a debugger or a core file finds the faulting frame. */
static void handle_fault(void *context) {
  const struct fault *fault = context;
  struct incident incident = {.fault = fault, .halts = options.halt_on_error || fault->is_fatal};
  if (is_dealt_with(fault)) /* By the thread that had the lock. */
    return;
  run_on_report_stack(&(struct job){diagnose_and_print, &incident});
  if (incident.has_debugger)
    debugger_stop_at(incident.reported_pc);
  if (incident.reported_pc && __asan_on_error)
    __asan_on_error();
  if (incident.reported_pc && text_callback)
    text_callback(print_transcript());
  /* The lock stays held, so that other threads' reports do not follow this one. */
  if (incident.reported_pc && incident.halts)
    report_die(incident.final_signal);
}

void report_fault(const struct fault *fault) {
  if (report_is_running())
    die_of_second_fault();
  if (!is_dealt_with(fault))
    with_lock((struct job){handle_fault, (void *)fault});
}
