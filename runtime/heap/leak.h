/* heap/leak.h: finds the live blocks that nothing points to, by marking from the roots. Its time is
 * linear in the size of the heap. Only one thread may use it at a time. */
#pragma once
#include "trace/depot.h"
#include "trace/live_calls.h"

/* The leaked blocks that one stack allocated. */
struct leak {
  trace_id allocation;
  bool is_indirect; /* Other leaked blocks point to them. */
  bool is_suppressed;
  size_t bytes, blocks;
  uintptr_t sample; /* Where a vptr may be in one of them, or 0. */
};

struct leak_search {
  struct caller_state caller; /* This thread's roots. A stack pointer of 0 scans all its stack. */
  bool is_final;
  /* Blocks from the stacks of suppressed entries here count as roots. The results replace them:
   * direct leaks first, and the largest first. They last until the next search. */
  struct leak *leaks;
  size_t count;
};

/* Returns null, or why it could not look. */
const char *leak_find(struct leak_search *search);
