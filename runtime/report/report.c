/* report/report.c: takes a fault through description, suppression and printing, to the end of the
 * process. */
#include "report/report.h"
#include "arch/stack_switch.h"
#include "base/options.h"
#include "os/clock.h"
#include "os/core_dump.h"
#include "os/debugger.h"
#include "os/lock.h"
#include "os/output.h"
#include "os/process.h"
#include "os/signals.h"
#include "report/describe_array.h"
#include "report/describe_conflict.h"
#include "report/describe_member.h"
#include "report/describe_object.h"
#include "report/handover.h"
#include "report/json.h"
#include "report/print.h"
#include "report/repeats.h"
#include "report/suppressions.h"
#include "report/switches.h"
#include "trace/unwind.h"
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdlib.h>

#pragma weak __asan_on_error

#define REPORT_STACK_BYTES (256 * KB)
enum { WHOLE_STACK_FRAMES = 1 << 18 };

/* The report lock guards the report stack and all of this folder's state. */
static struct lock lock;
static cpu_escape unwinder_escape;
static bool is_unwinding, has_failed, has_crashed, is_dying;
static long reporting_process; /* The id of the process that is reporting a fault, or 0. */
static void (*death_callback)(void);
static void (*text_callback)(const char *text);
static struct report_facts latest;

bool report_is_running(void) { return lock_is_held(&lock); }
bool report_has_failed(void) { return __atomic_load_n(&has_failed, __ATOMIC_RELAXED); }
void report_set_death_callback(void (*callback)(void)) { death_callback = callback; }
void report_set_text_callback(void (*callback)(const char *text)) { text_callback = callback; }
const struct report_facts *report_latest(void) { return &latest; }
bool report_acquire_crash_state(void) {
  if (!report_is_running())
    handover_declare_crash();
  return !__atomic_exchange_n(&has_crashed, true, __ATOMIC_RELAXED);
}

void report_wait(void) {
  if (lock_acquire(&lock))
    lock_release(&lock);
}

/* The process id is compared because a child of vfork sees its parent's report, and must not wait
 * for it. */
void report_wait_briefly(void) {
  enum { LOOKS_PER_SECOND = 100, SPARE_SECONDS = 5 };
  for (size_t left = (options.symbolizer_timeout_s + SPARE_SECONDS) * LOOKS_PER_SECOND; left;
       left--) {
    const long process = __atomic_load_n(&reporting_process, __ATOMIC_RELAXED);
    if (!process || report_is_running() || process != process_id())
      return;
    clock_sleep_ns(NS_PER_S / LOOKS_PER_SECOND);
  }
}

/* A child reports its own faults, even one that its parent has reported. If another thread was in
 * the middle of a report, the parent finishes it. */
void report_after_fork(void) {
  lock_release(&lock);
  symbolize_after_fork();
  print_discard();
  if (has_failed)
    repeats_forget_all();
  is_unwinding = has_failed = has_crashed = is_dying = false;
  reporting_process = 0;
}

bool report_is_dying(void) { return __atomic_load_n(&is_dying, __ATOMIC_RELAXED); }

void report_die(int signal_number) {
  __atomic_store_n(&is_dying, true, __ATOMIC_RELAXED);
  void (*const callback)(void) = __atomic_exchange_n(&death_callback, NULL, __ATOMIC_RELAXED);
  if (callback) { /* A fuzzer's callback saves the input, and must not then see a second crash. */
    callback();
    if (!options.abort_on_error)
      signal_number = 0;
  }
  if (signal_number || options.abort_on_error)
    core_dump_prepare();
  if (signal_number)
    process_die_by(signal_number);
  if (options.abort_on_error && callback)
    process_die_by(SIGABRT);
  /* Test frameworks catch the signal of abort, and name the failing test. */
  if (options.abort_on_error)
    abort();
  process_exit(options.exitcode);
}

static _Noreturn void die_of_second_fault(void) {
  print_flush();
  output_notice("a second fault struck while the first was being reported: the process's memory is "
                "damaged, or a callback of the program's has a bug. Fix the first fault.");
  report_die(0);
}

void report_check_for_own_fault(void) {
  if (report_is_running() && is_unwinding)
    CPU_ESCAPE(unwinder_escape);
  if (report_is_running())
    die_of_second_fault();
}

/* Blocks every signal but those of faults, and returns the mask that was in force. A handler that
 * ran during a report might start another, or leave by longjmp with the lock held. Faults must get
 * through even if this code runs in their handler. */
static uint64_t admit_only_faults(void) { return signals_set_mask(~SIGNALS_OF_FAULTS); }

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
  signals_set_mask(blocked);
}

/* Runs a job on the report stack. signals_disable_stack explains why the signal stack is turned
 * off. */
static void run_without_signal_stack(void *context) {
  const struct job *job = context;
  const struct signal_stack signal_stack = signals_disable_stack();
  symbolize_begin();
  job->work(job->context);
  print_flush();
  symbolize_finish();
  signals_restore_stack(signal_stack);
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

struct stack {
  uintptr_t *frames;
  size_t capacity;
  volatile size_t depth;
};

static NOINLINE void unwind_guarded(struct stack *stack, uintptr_t pc) {
  is_unwinding = true;
  if (!CPU_SET_ESCAPE(unwinder_escape))
    unwind_by_tables(pc, stack->frames, stack->capacity, &stack->depth);
  is_unwinding = false;
  /* If the unwinder faulted, a jump left the handler with its signal still blocked. */
  admit_only_faults();
}

static size_t find_stack(const struct fault *fault, uintptr_t *frames, size_t capacity) {
  struct stack stack = {frames, capacity, 0};
  unwind_guarded(&stack,
                 fault->interrupted_pc ? fault->interrupted_pc : fault->frame->return_address);
  if (fault->interrupted_pc) {
    frames[0] = fault->interrupted_pc + 1;
    return max_size(stack.depth, 1);
  }
  /* Code that was built without unwind tables may still have frame pointers. */
  return stack.depth < 2 ? unwind_by_frame_pointers(fault->frame, UINTPTR_MAX, frames, capacity)
                         : stack.depth;
}

/* Finds the fault's call path. It walks the whole stack, to see past a deep recursion to the calls
 * that began it. */
static void find_path(const struct fault *fault, struct call_path *path) {
  static uintptr_t *frames;
  pages_reserve_once((void **)&frames, WHOLE_STACK_FRAMES * sizeof *frames, "reports");
  repeats_find_path(path, fault, frames, find_stack(fault, frames, WHOLE_STACK_FRAMES));
}

static const char *why_it_must_stop(const struct finding *f) {
  if (f->fault->signal_number)
    return "the instruction would only fault again";
  if (f->kind == KIND_PURE_VIRTUAL_CALL)
    return "a pure virtual function has no code to run";
  if (f->kind == KIND_OUT_OF_MEMORY)
    return "this allocation may not fail";
  return f->fault->verdict ? "the object has no class left that this use could safely go on with"
                           : "an access of this length would crash it";
}

struct incident {
  const struct fault *fault;
  uint64_t key; /* It is 0 for a signal, which is never skipped as a repeat. */
  bool halts;
  int final_signal;      /* For a plain crash, the signal that ends the process. */
  uintptr_t reported_pc; /* It is 0 if the fault was suppressed or is a repeat. */
  bool has_debugger;
};

static void diagnose_and_print(void *context) {
  struct incident *incident = context;
  const struct fault *fault = incident->fault;
  struct call_path path;
  if (!incident->halts) {
    find_path(fault, &path);
    if (repeats_knows_path(&path))
      return;
  }
  struct finding *f = finding_start();
  f->fault = fault;
  f->place = fault->place;
  f->kind = fault->kind;
  f->depth = find_stack(fault, f->frames, COUNT_OF(f->frames));
  if (fault->verdict)
    describe_object(f);
  else if (fault->member)
    describe_member(f);
  else if (fault->array)
    describe_array(f);
  else if (fault->conflict)
    describe_conflict(f);
  else
    describe_access(f);
  /* A signal or a pure virtual call cannot be suppressed, because the program has no way to
   * continue. */
  if (!fault->signal_number && f->kind != KIND_PURE_VIRTUAL_CALL &&
      (switches_turn_off(f->kind, fault) || suppressions_match(f)))
    return;
  if (incident->halts)
    report_acquire_crash_state();
  else if (!repeats_add_path(&path))
    return;

  __atomic_store_n(&has_failed, true, __ATOMIC_RELAXED);
  print_finding(f);
  json_log(f, 0);
  if (incident->halts && !options.halt_on_error)
    output_notice("the program stops here despite halt_on_error=0, because %s.",
                  why_it_must_stop(f));
  latest = (struct report_facts){.pc = f->frames[0] - 1,
                                 .bp = (uintptr_t)fault->frame->outer,
                                 .sp = (uintptr_t)(fault->frame + 1),
                                 .address = fault->address,
                                 .size = fault->size,
                                 .is_write = fault->is_write};
  text_add(&(struct text){latest.kind, 0, sizeof latest.kind}, "%s", finding_printed_kind(f));
  incident->final_signal = f->kind >= KIND_STACK_OVERFLOW ? fault->signal_number : 0;
  incident->reported_pc = f->frames[0];
  incident->has_debugger = debugger_is_attached();
}

/* Reports a fault, with the report lock held. The process ends on the program's own stack, where a
 * debugger or a core file shows the faulting frame. */
static void handle_fault(void *context) {
  struct incident *incident = context;
  /* The previous holder of the lock may have dealt with the same fault. */
  if (incident->key && repeats_is_settled(incident->key))
    return;
  __atomic_store_n(&reporting_process, process_id(), __ATOMIC_RELAXED);
  run_on_report_stack(&(struct job){diagnose_and_print, incident});
  if (incident->has_debugger)
    debugger_stop_at(incident->reported_pc);
  if (incident->reported_pc && __asan_on_error)
    __asan_on_error();
  if (incident->reported_pc && text_callback)
    text_callback(print_transcript());
  /* The lock stays held, so that other threads' reports do not follow this one. */
  if (incident->reported_pc && incident->halts)
    report_die(incident->final_signal);
  /* Other threads may run past the same fault only from now on. Earlier, one of them might have
   * ended the process in the middle of the report. */
  repeats_settle(incident->key);
  __atomic_store_n(&reporting_process, 0, __ATOMIC_RELAXED);
}

void report_fault(const struct fault *fault) {
  if (!fault->signal_number && !fault->verdict && switches_turn_off(fault->kind, fault))
    return;
  if (report_is_running())
    die_of_second_fault();
  struct incident incident = {.fault = fault,
                              .key = fault->signal_number ? 0 : repeats_key(fault),
                              .halts = options.halt_on_error || fault->is_fatal};
  if (!incident.key || !repeats_is_settled(incident.key))
    with_lock((struct job){handle_fault, &incident});
}
