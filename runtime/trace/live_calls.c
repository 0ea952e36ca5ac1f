/* trace/live_calls.c: what the unwind tables say of the calls that this thread is in. */
#include "trace/live_calls.h"
#include "os/threads.h"
#include <unwind.h>

static void walk(_Unwind_Trace_Fn visit, void *search) {
  /* The unwinder's own calls of libc are checked, and may come here. */
  static THREAD_LOCAL bool is_walking;
  if (is_walking)
    return;
  is_walking = true;
  _Unwind_Backtrace(visit, search);
  is_walking = false;
}

struct frame_search {
  uintptr_t address;
  struct live_call *call;
};

/* What the unwinder calls a frame's CFA is its stack pointer, where its callee's frame ends. */
static _Unwind_Reason_Code look_for_frame(struct _Unwind_Context *context, void *argument) {
  const struct frame_search *search = argument;
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);
  /* A report runs on a stack of its own. */
  if (stack_pointer > search->address && threads_stack_holds(stack_pointer)) {
    search->call->link = stack_pointer - sizeof(struct frame_link);
    return _URC_END_OF_STACK;
  }
  search->call->pc = _Unwind_GetIP(context);
  return _URC_NO_REASON;
}

bool live_calls_holding(uintptr_t address, const struct frame_link *entry, struct live_call *call) {
  *call = (struct live_call){0};
  if (address > (uintptr_t)entry && threads_stack_holds((uintptr_t)entry) &&
      threads_stack_holds(address))
    walk(look_for_frame, &(struct frame_search){address, call});
  return call->link;
}

struct caller_search {
  uintptr_t function;
  bool is_next;
  struct caller_state *state;
};

static _Unwind_Reason_Code look_for_caller(struct _Unwind_Context *context, void *argument) {
  static const int preserved[] = {3, 6, 12, 13, 14, 15}; /* DWARF's rbx, rbp and r12 to r15. */
  struct caller_search *search = argument;
  if (!search->is_next) {
    search->is_next = _Unwind_GetRegionStart(context) == search->function;
    return _URC_NO_REASON;
  }
  search->state->stack_pointer = _Unwind_GetCFA(context);
  for (size_t i = 0; i < COUNT_OF(preserved); i++)
    search->state->registers[i] = _Unwind_GetGR(context, preserved[i]);
  return _URC_END_OF_STACK;
}

void live_calls_caller_of(uintptr_t function, struct caller_state *state) {
  if (threads_stack_holds((uintptr_t)THIS_FRAME()))
    walk(look_for_caller, &(struct caller_search){function, false, state});
}

static _Unwind_Reason_Code note_stack_pointer(struct _Unwind_Context *context, void *outermost) {
  *(uintptr_t *)outermost = _Unwind_GetCFA(context);
  return _URC_NO_REASON;
}

/* Only the main thread's first frame is at a known place: the top of its stack. */
bool live_calls_are_threads_own(void) {
  enum { FIRST_FRAME_BYTES = 64 };
  if (!threads_runs_on_own_stack())
    return false;
  if (threads_number())
    return true;
  uintptr_t outermost = 0;
  walk(note_stack_pointer, &outermost);
  return outermost + FIRST_FRAME_BYTES >= this_thread.stack_top;
}
