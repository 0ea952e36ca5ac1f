/* os/output.h: writes the runtime's messages to stderr, or to the file that log_path names. Any
 * thread or signal handler may write. There is no lock, so the destination must not change
 * meanwhile. */
#pragma once
#include "base/text.h"
#include "os/output_die.h"

/* Remembers which files stdout and stderr are. Call it at start-up. */
void output_start(void);
/* Sends the output to "stdout", to "stderr" or to a log file. Ends the process if the path cannot
 * be written. */
void output_set_path(const char *path);
void output_set_descriptor(int descriptor);

/* Adds all output to `text` instead of writing it, until this is called with null. */
void output_capture(struct text *text);

void output_after_fork(void);
/* Returns whether a test seems to be capturing this process's stderr, in order to compare its last
 * words. */
bool output_is_under_death_test(void) CORE_API(output_is_under_death_test);

void output_write(struct slice bytes) CORE_API(output_write);
bool output_is_terminal(void);
/* Prints a line that is not part of a report. The line is dropped if the program has reused
 * descriptor 2 for its data. */
PRINTF_LIKE(1) void output_notice(const char *format, ...) CORE_API(output_notice);
/* Tells the user that a check is off or has become weaker, unless warn_unchecked=0. It prints only
 * while `*has_told` is false, and then sets it, so each cause gets one line. */
PRINTF_LIKE(2)
void output_unchecked(bool *has_told, const char *format, ...) CORE_API(output_unchecked);
