/* trace/enclosing.c: finds the live call whose frame holds an address, by the unwind tables. */
#include "trace/enclosing.h"
#include "os/threads.h"
#include <unwind.h>

struct search {
  uintptr_t address;
  struct live_call *call;
};

/* What the unwinder calls a frame's CFA is its stack pointer, where its callee's frame ends. */
static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *context, void *argument) {
  const struct search *search = argument;
  const uintptr_t stack_pointer = _Unwind_GetCFA(context);
  if (stack_pointer > search->address) {
    search->call->link = stack_pointer - sizeof(struct frame_link);
    return _URC_END_OF_STACK;
  }
  search->call->pc = _Unwind_GetIP(context);
  return _URC_NO_REASON;
}

bool enclosing_call(uintptr_t address, struct live_call *call) {
  /* The unwinder's own calls of libc are checked, and may come here. */
  static THREAD_LOCAL bool is_searching;
  const uintptr_t here = (uintptr_t)THIS_FRAME();
  if (is_searching || address < here || !threads_stack_holds(here) || !threads_stack_holds(address))
    return false;
  *call = (struct live_call){0};
  is_searching = true;
  _Unwind_Backtrace(look_at_frame, &(struct search){address, call});
  is_searching = false;
  return call->link;
}
