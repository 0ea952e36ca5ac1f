/* report/blame.h: picks the one line that stands for a stack. The caller holds the report lock. */
#pragma once
#include "trace/symbolize.h"

/* The innermost location that is in the program's own source, or else the innermost. */
struct location blame_fault(const uintptr_t *frames, size_t depth);
/* The same, but past constructors and destructors, to the statement that set them off. */
struct location blame_event(const uintptr_t *frames, size_t depth);
