/* leak/search.h: finds the live blocks that nothing points to, by marking from the roots. Its time
 * is linear in the size of the heap. Only one thread may use it at a time. */
#pragma once
#include "report/leaks.h"

struct leak_search {
  /* The function that the program called. Only its caller's registers and frames are roots: the
   * later frames have gaps, where old pointers would hide leaks. */
  uintptr_t entry_point;
  /* The last frame on the program's stack. Its caller has saved the registers in its own. */
  const struct frame_record *frame;
  bool is_final;
  /* Blocks from the stacks of suppressed entries here count as roots. The results replace them:
   * direct leaks first, and the largest first. They last until the next search. */
  struct leak *leaks;
  size_t count;
};

/* The top of a stack that is no root, and has room for a search. */
void *leak_stack_top(void);
/* Makes a root of every block that is now live. No other thread may be running. */
void leak_ignore_live_blocks(void);
/* Returns null, or why it could not look. It must run on that stack, with signals blocked. */
const char *leak_find(struct leak_search *search);
