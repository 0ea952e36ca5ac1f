/* os/output.h: where the runtime's words go: stderr, or the file that log_path names. */
#pragma once
#include "base/text.h"
#include "os/output_die.h"

/* Remembers which file descriptor 2 is. */
void output_start(void);
/* Ends the process if the path cannot be written. */
void output_set_path(const char *path);
void output_set_descriptor(int descriptor);

/* Until it is called with null, all output is added to `text` instead. */
void output_capture(struct text *text);

void output_write(struct slice bytes) CORE_API(output_write);
bool output_is_terminal(void);
/* A line that is no report. It is dropped if the program has reused descriptor 2 for its data. */
PRINTF_LIKE(1) void output_notice(const char *format, ...) CORE_API(output_notice);
/* Tells the user that a check is off or has become weaker, unless warn_unchecked=0. It prints only
 * while `*has_told` is false, and then sets it, so each cause gets one line. */
PRINTF_LIKE(2)
void output_unchecked(bool *has_told, const char *format, ...) CORE_API(output_unchecked);
