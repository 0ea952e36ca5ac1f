/* leak/search.h: finds the live blocks that nothing points to, by marking from the roots. Its time
 * is linear in the size of the heap. It stops all other threads while it runs, and only one thread
 * may use it at a time. */
#pragma once
#include "report/leaks.h"

struct leak_search {
  /* The runtime's function that the program called. Only the registers and frames of its caller are
   * roots, because the inner frames have unwritten gaps where stale pointers would hide leaks. */
  uintptr_t entry_point;
  /* The innermost frame on the program's stack. Its caller must have saved the callee-saved
   * registers in its own frame. */
  const struct frame_record *frame;
  /* No search will follow this one. */
  bool is_final;
  /* This process is a copy of one whose threads were stopped, so none needs stopping. */
  bool is_snapshot;
  /* On entry, these are the previous search's results, and blocks from the stacks of the suppressed
   * ones count as roots. On return, they are the new results: direct leaks first, and among those
   * the largest first. They stay valid until the next search. */
  struct leak *leaks;
  size_t count;
};

/* Returns the top of a stack that has room for a search and is not a root. */
void *leak_stack_top(void);
/* Makes a root of every block that is now live. No other thread may be running. */
void leak_ignore_live_blocks(void);
/* Searches for leaks. Returns null, or why it could not search. Call it on the stack that
 * leak_stack_top gives, with signals blocked. */
const char *leak_find(struct leak_search *search);
