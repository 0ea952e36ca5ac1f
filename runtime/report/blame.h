/* report/blame.h: picks the one source line that best stands for a stack. The caller holds the
 * report lock. */
#pragma once
#include "trace/symbolize.h"

/* Returns whether the location is in the C or C++ library, or in their headers. */
bool blame_is_standard(const struct location *where);
/* Returns the innermost location that is in the program's own source, or else the innermost of
 * all. */
struct location blame_fault(const uintptr_t *frames, size_t depth);
/* Works like blame_fault, but skips constructors and destructors, to reach the statement that ran
 * them. */
struct location blame_event(const uintptr_t *frames, size_t depth);
