/* trace/live_calls.c: uses the unwind tables to find the calls that a thread is in. */
#include "trace/live_calls.h"
#include "arch/stack_switch.h"
#include "os/signals.h"
#include <unwind.h>

/* This prevents recursion: the unwinder calls libc, and the checks of those calls may lead here. */
static THREAD_LOCAL bool is_walking;

static void walk(_Unwind_Trace_Fn visit, void *search) {
  if (is_walking)
    return;
  is_walking = true;
  _Unwind_Backtrace(visit, search);
  is_walking = false;
}

struct guarded_walk {
  _Unwind_Trace_Fn visit;
  void *search;
};

static void run_guarded_walk(void *context) {
  const struct guarded_walk *guarded = context;
  walk(guarded->visit, guarded->search);
}

/* Walks the stack and survives a fault. After a switch of stacks that the unwind tables do not
 * describe, the unwinder follows garbage. */
static void walk_guarded(_Unwind_Trace_Fn visit, void *search) {
  const bool was_walking = is_walking;
  signals_run_until_fault(run_guarded_walk, &(struct guarded_walk){visit, search});
  is_walking = was_walking;
}

struct frame_search {
  uintptr_t address;
  struct live_call last, *found;
};

/* _Unwind_GetCFA gives a frame's stack pointer, which is where the frame of its callee ends. */
static _Unwind_Reason_Code look_for_frame(struct _Unwind_Context *context, void *argument) {
  struct frame_search *search = argument;
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);
  /* Frames that are not on the thread's stack are skipped, because a report runs on a stack of its
   * own. */
  if (stack_pointer > search->address && threads_stack_holds(stack_pointer)) {
    *search->found = search->last;
    return _URC_END_OF_STACK;
  }
  search->last =
      (struct live_call){_Unwind_GetIP(context), _Unwind_GetGR(context, CPU_FRAME_POINTER)};
  return _URC_NO_REASON;
}

bool live_calls_holding(uintptr_t address, const struct frame_record *entry,
                        struct live_call *call) {
  *call = (struct live_call){0};
  if (address > (uintptr_t)entry && threads_stack_holds((uintptr_t)entry) &&
      threads_stack_holds(address))
    walk(look_for_frame, &(struct frame_search){.address = address, .found = call});
  return call->pc;
}

/* A walk is limited, because garbage may lead the unwinder round in a circle. */
enum { MAX_STEPS = 1 << 20 };

struct caller_search {
  uintptr_t function;
  bool is_next;
  size_t steps;
  struct caller_state *state;
};

static _Unwind_Reason_Code look_for_caller(struct _Unwind_Context *context, void *argument) {
  static const int preserved[] = {CPU_CALLEE_SAVED};
  struct caller_search *search = argument;
  if (!search->is_next) {
    search->is_next = _Unwind_GetRegionStart(context) == search->function;
    return ++search->steps < MAX_STEPS ? _URC_NO_REASON : _URC_END_OF_STACK;
  }
  search->state->stack_pointer = _Unwind_GetCFA(context);
  for (size_t i = 0; i < COUNT_OF(preserved); i++)
    search->state->registers[i] = _Unwind_GetGR(context, preserved[i]);
  return _URC_END_OF_STACK;
}

void live_calls_caller_of(uintptr_t function, struct caller_state *state) {
  walk_guarded(look_for_caller, &(struct caller_search){.function = function, .state = state});
}

struct chain {
  uintptr_t low;
  struct stack_base base;
  uintptr_t start; /* The end of the frame record below the first frame that is the thread's. */
  uintptr_t lowest, latest; /* The lowest and the last stack pointer seen on the thread's stack. */
  size_t steps;
  bool has_started, was_on_stack, is_complete;
};

/* Checks one step of a chain of calls. The chain may enter the thread's stack only at its own
 * start, or at a frame that a signal interrupted. For any other frame, the reported stack pointer
 * would be that of a callee which ran elsewhere. */
static _Unwind_Reason_Code follow_chain(struct _Unwind_Context *context, void *argument) {
  struct chain *chain = argument;
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);
  int was_interrupted;
  _Unwind_GetIPInfo(context, &was_interrupted);
  const bool is_start = !chain->has_started && stack_pointer - chain->start <= CPU_FRAME_TOP_BYTES;
  chain->has_started |= is_start;
  const bool is_on_stack =
      chain->has_started && stack_pointer >= chain->low && stack_pointer < chain->base.end;
  if (is_on_stack) {
    if (stack_pointer < chain->latest || !(chain->was_on_stack || is_start || was_interrupted))
      return _URC_END_OF_STACK;
    chain->latest = stack_pointer;
    if (!chain->lowest)
      chain->lowest = stack_pointer - (was_interrupted ? CPU_RED_ZONE_BYTES : 0);
    chain->is_complete = stack_pointer >= chain->base.begin;
  }
  chain->was_on_stack = is_on_stack;
  return chain->is_complete || ++chain->steps == MAX_STEPS ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void walk_chain(void *chain) { walk_guarded(follow_chain, chain); }

uintptr_t live_calls_lowest_address(const struct frame_record *frame, uintptr_t low,
                                    struct stack_base base) {
  struct chain chain = {.low = low, .base = base, .start = (uintptr_t)(frame + 1)};
  stack_switch_callers(&chain, walk_chain, frame);
  return chain.is_complete ? chain.lowest : 0;
}

bool live_calls_run_on_thread_stack(const struct frame_record *entry) {
  if (!threads_stack_holds((uintptr_t)entry))
    return false;
  struct chain chain = {.base = threads_stack_base(), .start = (uintptr_t)(entry + 1)};
  chain.low = chain.start;
  walk(follow_chain, &chain);
  return chain.is_complete;
}
