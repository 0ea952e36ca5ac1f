/* trace/unwind.c: walks the current stack. */
#include "trace/unwind.h"
#include "os/pages.h"
#include "os/threads.h"
#include <unwind.h>

#define MAX_FOREIGN_FRAME (256 * KB)

/* A cache of the numbers of pages that were found readable, for stacks whose bounds are unknown,
 * such as fibers'. Each word stands alone, so there is no lock. The count is prime, to spread
 * stacks that lie at equal distances. */
static uintptr_t readable_pages[4093];
static bool has_readable_pages;

static bool is_readable(uintptr_t address) {
  const uintptr_t page = address / PAGE_BYTES;
  uintptr_t *known = &readable_pages[page % COUNT_OF(readable_pages)];
  if (*known == page)
    return true;
  if (!pages_are_readable(address))
    return false;
  has_readable_pages = true;
  *known = page;
  return true;
}

void unwind_forget(uintptr_t begin, size_t size) {
  const size_t first = begin / PAGE_BYTES, count = size / PAGE_BYTES + 2;
  for (size_t i = 0; has_readable_pages && i < min_size(count, COUNT_OF(readable_pages)); i++) {
    uintptr_t *known = &readable_pages[(first + i) % COUNT_OF(readable_pages)];
    if (is_within(*known, first, count))
      *known = 0;
  }
}

const struct frame_record *unwind_step(const struct frame_record *frame) {
  const uintptr_t here = (uintptr_t)frame, outer = (uintptr_t)frame->outer;
  if (outer <= here)
    return NULL;
  if (threads_known_stack_holds(here))
    return outer < this_thread.stack_top ? frame->outer : NULL;
  /* This may be a fiber's or a signal handler's stack, whose bounds are unknown. */
  const bool is_aligned = outer % sizeof *frame == 0;
  if (is_aligned && outer / PAGE_BYTES == here / PAGE_BYTES)
    return frame->outer;
  if (threads_stack_holds(here))
    return unwind_step(frame);
  return outer - here < MAX_FOREIGN_FRAME && is_aligned && is_readable(outer) ? frame->outer : NULL;
}

size_t unwind_by_frame_pointers(const struct frame_record *frame, uintptr_t last, uintptr_t *frames,
                                size_t capacity) {
  size_t depth = 0;
  /* This extends the known bounds of the stack, so that the depot's next walk is fast. */
  threads_stack_holds((uintptr_t)frame);
  while (frame && depth != capacity) {
    frames[depth++] = cpu_code_address(frame->return_address);
    frame = (uintptr_t)frame > last ? NULL : unwind_step(frame);
  }
  return depth;
}

struct table_walk {
  uintptr_t first_pc, *frames;
  size_t capacity;
  volatile size_t *depth;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
  const struct table_walk *walk = argument;
  int was_interrupted = 0;
  const uintptr_t pc = _Unwind_GetIPInfo(context, &was_interrupted);
  /* The pc of an interrupted frame is the start of an instruction. Adding 1 makes it look like a
   * return address. */
  if (pc && (*walk->depth || pc == walk->first_pc))
    walk->frames[(*walk->depth)++] = pc + (was_interrupted != 0);
  return *walk->depth < walk->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind_by_tables(uintptr_t pc, uintptr_t *frames, size_t capacity, volatile size_t *depth) {
  *depth = 0;
  _Unwind_Backtrace(add_frame, &(struct table_walk){pc, frames, capacity, depth});
}

uintptr_t unwind_function_of(uintptr_t return_address) {
  return (uintptr_t)_Unwind_FindEnclosingFunction((void *)return_address);
}
