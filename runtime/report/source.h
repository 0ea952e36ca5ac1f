/* report/source.h: reads the lines of the program's source around a location. */
#pragma once
#include "base/text.h"
#include "trace/symbolize.h"

enum { SOURCE_MAX_LINE = 240 };

/* Appends the lines from `first` to `last` of the location's file, as far as it has them. Each is
 * cut to SOURCE_MAX_LINE bytes, has no blanks at its end, and ends with a newline. */
void source_add_lines(struct text *out, const struct location *where, uint64_t first,
                      uint64_t last);
