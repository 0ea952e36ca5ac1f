/* entry/linux/signals.c: sees each fault first. A page guard's is reported; any other goes to the
 * program's handler or, if it has none, is reported as a crash. */
#include "arch/instructions.h"
#include "base/options.h"
#include "check/access.h"
#include "entry/linux/entries.h"
#include "entry/linux/intercept.h"
#include "heap/guard_pages.h"
#include "heap/heap.h"
#include "os/linux/syscall.h"
#include "os/lock.h"
#include "os/modules.h"
#include "os/process.h"
#include "report/handover.h"
#include "report/report.h"
#include <dlfcn.h>
#include <signal.h>
#include <ucontext.h>

enum { PAGE_FAULT = 14, FAULT_WAS_WRITE = 2 };
#define STACK_OVERFLOW_REACH (64 * KB)

DECLARE_REAL(int, sigaction, (int, const struct sigaction *, struct sigaction *));

static bool is_taken[NSIG];
/* A change is written to the copy that is not in use, and then counted. A handler can so read an
 * action without a lock, and a forked child never inherits half of one. */
static struct programs_action {
  struct sigaction copies[2];
  size_t changes;
} programs_actions[NSIG];
static struct lock changing;
static long actions_owner; /* A child of vfork shares the table, but not the handlers. */

/* The last fault that the program's handler got. A test framework raises the signal again. */
static THREAD_LOCAL struct {
  uintptr_t pc, address;
} forwarded;

static bool has_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static option_handling handling_of(int signal_number) {
  option_handling handling = signal_number == SIGBUS   ? options.handle_sigbus
                             : signal_number == SIGILL ? options.handle_sigill
                             : signal_number == SIGFPE ? options.handle_sigfpe
                                                       : options.handle_segv;
  if (handling == OPTION_AUTO)
    handling = options.handle_segv ? HANDLE_UNLESS_HANDLED : HANDLE_NEVER;
  return handling && !options.allow_user_segv_handler ? HANDLE_ALWAYS : handling;
}

static struct sigaction programs_action(int signal_number) {
  const struct programs_action *entry = &programs_actions[signal_number];
  for (;;) {
    const size_t changes = __atomic_load_n(&entry->changes, __ATOMIC_ACQUIRE);
    const struct sigaction action = entry->copies[changes % 2];
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (changes == __atomic_load_n(&entry->changes, __ATOMIC_RELAXED))
      return action;
  }
}

static void on_signal(int signal_number, siginfo_t *info, void *context);

/* Records the program's action, and returns the one before. The program's handler runs inside ours,
 * so ours takes on its stack and its mask. */
static struct sigaction install(int signal_number, struct sigaction programs) {
  struct sigaction ours = {.sa_flags = SA_ONSTACK};
  if (has_handler(&programs) && handling_of(signal_number) != HANDLE_ALWAYS)
    ours = programs;
  ours.sa_sigaction = on_signal;
  ours.sa_flags = (ours.sa_flags | SA_SIGINFO) & (int)~SA_RESETHAND;

  struct programs_action *entry = &programs_actions[signal_number];
  const uint64_t blocked = signals_set_mask(UINT64_MAX);
  const bool is_locked = lock_acquire(&changing);
  const struct sigaction before = entry->copies[entry->changes % 2];
  entry->copies[(entry->changes + 1) % 2] = programs;
  __atomic_add_fetch(&entry->changes, 1, __ATOMIC_ACQ_REL);
  REAL(sigaction)(signal_number, &ours, NULL);
  if (is_locked)
    lock_release(&changing);
  signals_set_mask(blocked);
  return before;
}

static struct fault fault_at(int signal_number, uintptr_t address, const greg_t *registers) {
  return (struct fault){.address = address,
                        .access = address,
                        .is_write = registers[REG_ERR] & FAULT_WAS_WRITE,
                        .interrupted_pc = (uintptr_t)registers[REG_RIP],
                        .signal_number = signal_number,
                        .is_fatal = true};
}

/* The program may protect pages of its own blocks. */
static bool is_guard(uintptr_t address) {
  struct block block;
  if (slab_zone_holds(address))
    return !slab_of(address)->slots; /* It has yet to be opened. */
  if (!heap_owns(address) || address < LARGE_ZONE)
    return false;
  const bool is_found = heap_find(address, &block);
  if (is_found && *block.state && round_down(block.begin, PAGE_BYTES) <= address &&
      address < round_up(block.begin + block.size, PAGE_BYTES))
    return false;
  return is_found || (address >= GUARDED_ZONE && heap_find_nearest(address, &block));
}

/* A freed block's pages are gone, and only its first word was kept. */
static bool reads_vptr(const struct fault *fault, struct verdict *verdict) {
  struct paged_place place;
  if (!paged_locate(&guarded_zone, fault->address, &place))
    return verdict->record;
  const uintptr_t first_word = place.slot->first_word;
  const bool was_object = first_word == TOMBSTONE || vtables_is_valid_vptr(first_word);
  if (place.slot->begin != fault->address) /* A second base, or make_shared's object. */
    return verdict->record || (was_object && instructions_call_through_table(fault->interrupted_pc,
                                                                             pages_are_readable));
  verdict->vptr = first_word;
  return was_object;
}

static void report_guard(struct fault fault) {
  struct verdict verdict = {.state = OBJECT_POISONED, .record = registry_get(fault.address)};
  fault.kind = access_classify(fault.address, fault.frame);
  fault.size = 1; /* The kernel does not say. */
  if (fault.kind == KIND_HEAP_USE_AFTER_FREE && !fault.is_write && reads_vptr(&fault, &verdict)) {
    fault.verdict = &verdict;
    fault.size = sizeof(void *);
  }
  access_report(&fault);
}

static void describe_segv(struct fault *fault, greg_t *registers, struct text *sentence) {
  const uintptr_t sp = (uintptr_t)registers[REG_RSP];
  fault->kind = KIND_SEGV;
  if (registers[REG_TRAPNO] != PAGE_FAULT) {
    text_add(sentence, "Access through a wild pointer, or a misaligned vector access. The "
                       "processor does not give the address.");
  } else if (fault->address == fault->interrupted_pc && pages_are_readable(sp)) {
    text_add(sentence, "Call or jump to an address that holds no code.");
    /* Undo the call, so that the unwinder starts in the caller. */
    fault->interrupted_pc = word_at(sp) - 1;
    registers[REG_RIP] = (greg_t)fault->interrupted_pc;
    registers[REG_RSP] += (greg_t)sizeof sp;
  } else if (fault->address + STACK_OVERFLOW_REACH > sp &&
             (fault->address < sp + STACK_OVERFLOW_REACH || !pages_are_readable(sp))) {
    fault->kind = KIND_STACK_OVERFLOW;
    text_add(sentence, "The stack is used up, by endless recursion or by very large locals. "
                       "`ulimit -s` sets its size.");
  } else {
    text_add(sentence, "%s %s.", fault->is_write ? "Write" : "Read",
             fault->address < PAGE_BYTES ? "through a null pointer"
             : fault->is_write           ? "to memory that is not writable"
                                         : "from memory that is not mapped");
  }
}

static void report_crash(struct fault *fault, greg_t *registers) {
  TEXT_ON_STACK(sentence, 160);
  if (fault->signal_number == SIGSEGV) {
    describe_segv(fault, registers, &sentence);
  } else if (fault->signal_number == SIGBUS) {
    fault->kind = KIND_BUS;
    text_add(&sentence, "Bus error, as from an access past the end of a mapped file.");
  } else {
    fault->kind = fault->signal_number == SIGILL ? KIND_ILL : KIND_FPE;
    text_add(&sentence, fault->kind == KIND_ILL
                            ? "Illegal instruction, or a trap."
                            : "Arithmetic error, such as an integer division by zero.");
  }
  fault->sentence = sentence.data;
  access_report(fault);
}

struct delivery {
  struct fault fault;
  struct sigaction action;
  siginfo_t *info;
  ucontext_t *context;
};

static void run_handler(void *context) {
  const struct delivery *delivery = context;
  if (delivery->action.sa_flags & SA_RESETHAND)
    install(delivery->fault.signal_number, (struct sigaction){0});
  delivery->action.sa_sigaction(delivery->fault.signal_number, delivery->info, delivery->context);
}

static void report_delivery(void *context) {
  struct delivery *delivery = context;
  report_crash(&delivery->fault, delivery->context->uc_mcontext.gregs);
}

static void on_signal(int signal_number, siginfo_t *info, void *context) {
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  const option_handling handling = handling_of(signal_number);
  const bool was_sent = info->si_code <= 0;
  struct delivery delivery = {
      fault_at(signal_number, was_sent ? forwarded.address : (uintptr_t)info->si_addr, registers),
      programs_action(signal_number), info, context};
  struct fault *fault = &delivery.fault;
  fault->frame = THIS_FRAME();
  if (!was_sent)
    report_check_for_own_fault();
  if (!was_sent && signal_number == SIGSEGV && is_guard(fault->address))
    report_guard(*fault);
  if (has_handler(&delivery.action) && (was_sent || handling != HANDLE_ALWAYS)) {
    forwarded.pc = was_sent ? 0 : fault->interrupted_pc;
    forwarded.address = fault->address;
    return was_sent || !handling
               ? run_handler(&delivery)
               : handover_run((struct handover){run_handler, report_delivery, &delivery});
  }
  if (was_sent && delivery.action.sa_handler == SIG_IGN)
    return;
  if (handling && (!was_sent || forwarded.pc == fault->interrupted_pc))
    report_delivery(&delivery);
  if (!report_is_running()) /* A handler that gives up may raise the signal from within. */
    handover_declare_crash();
  report_wait_briefly();
  process_die_by(signal_number);
}

void signals_in_new_process(void) {
  actions_owner = SYSCALL(SYS_getpid);
  lock_release(&changing);
}

/* UBSan's runtime, which libFuzzer brings, sets its handlers before any constructor runs. They are
 * not the program's, and would only print a crash report of their own. */
static bool is_another_sanitizers(const struct sigaction *action) {
  struct module module;
  return has_handler(action) && modules_find((uintptr_t)action->sa_handler, &module) &&
         is_within((uintptr_t)dlsym(RTLD_DEFAULT, "__sanitizer_set_death_callback"), module.begin,
                   module.end - module.begin);
}

void signals_start(void) {
  signals_in_new_process();
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
  for (const int *number = signals; number < signals + COUNT_OF(signals); number++) {
    const bool is_handled = handling_of(*number);
    if (!is_handled && *number != SIGSEGV) /* Page guards need SIGSEGV in any case. */
      continue;
    struct sigaction action = {0};
    REAL(sigaction)(*number, NULL, &action);
    is_taken[*number] = true;
    install(*number, is_handled && is_another_sanitizers(&action) ? (struct sigaction){0} : action);
  }
}

static int set_action(int signal_number, const struct sigaction *action,
                      struct sigaction *previous) {
  if (signal_number <= 0 || signal_number >= NSIG || !is_taken[signal_number])
    return REAL(sigaction)(signal_number, action, previous);
  struct sigaction before = programs_action(signal_number), installed;
  if (SYSCALL(SYS_getpid) != actions_owner) {
    REAL(sigaction)(signal_number, action, &installed);
    before = installed.sa_sigaction == on_signal ? before : installed;
  } else if (action) {
    before = install(signal_number, *action);
  }
  if (previous)
    *previous = before;
  return 0;
}

REPLACE(int, sigaction,
        (int signal_number, const struct sigaction *action, struct sigaction *previous)) {
  return set_action(signal_number, action, previous);
}

#define SIGNAL_FUNCTION(name, flags)                                                               \
  INTERCEPT(sighandler_t, name, (int signal_number, sighandler_t handler)) {                       \
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(flags)}, previous;         \
    if (signal_number <= 0 || signal_number >= NSIG || !is_taken[signal_number] ||                 \
        handler == SIG_ERR)                                                                        \
      return REAL(name)(signal_number, handler);                                                   \
    set_action(signal_number, &action, &previous);                                                 \
    return previous.sa_handler;                                                                    \
  }

SIGNAL_FUNCTION(signal, SA_RESTART)
SIGNAL_FUNCTION(__sysv_signal, SA_RESETHAND | SA_NODEFER)

/* Servers block every signal in their workers. The kernel would then end the process at a page
 * guard's fault, with no report. */
#define MASK_FUNCTION(name)                                                                        \
  INTERCEPT(int, name, (int how, const sigset_t *set, sigset_t *previous)) {                       \
    const struct caller caller = {THIS_FRAME(), #name};                                            \
    access_read(set, set ? sizeof(uint64_t) : 0, caller);                                          \
    access_write(previous, previous ? sizeof(uint64_t) : 0, NULL, caller);                         \
    if (!options.guard || !set || how == SIG_UNBLOCK)                                              \
      return REAL(name)(how, set, previous);                                                       \
    /* The kernel's signals are all in the first word. */                                          \
    const sigset_t others = {{word_at((uintptr_t)set) & ~SIGNAL_BIT(SIGSEGV)}};                    \
    return REAL(name)(how, &others, previous);                                                     \
  }

MASK_FUNCTION(sigprocmask)
MASK_FUNCTION(pthread_sigmask)
