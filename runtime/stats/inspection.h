/* stats/inspection.h: describes the heap of a running program as JSON, for `vptrsan inspect`.
 * docs/formats.md has the format. */
#pragma once
#include "base/text.h"

/* The facts that only the inspected process itself can know. */
struct inspection {
  long pid;
  long pause_ns;
  size_t resident_bytes;
  const struct frame_record *frame; /* The innermost frame of the thread that has made the copy. */
};

/* Returns the description. Call it in a copy of the process that was made while all its threads
 * were stopped, on the stack that leak_stack_top gives. */
struct slice inspection_describe(const struct inspection *facts);
