/* os/output_die.h: ends the process when the runtime cannot work. It needs nothing to have been set
 * up, and the files that os/output.h relies on may call it. */
#pragma once
#include "base/options.h"

enum { OUTPUT_LINE_BYTES = OPTION_PATH_MAX + 512 };

/* Prints a line to stderr, whatever log_path says, and exits with status 1. */
PRINTF_LIKE(1) _Noreturn void output_die(const char *format, ...) CORE_API(output_die);
/* Formats a line of the runtime's: a prefix with the process id, the message and a newline. */
void output_format_line(struct text *line, const char *format, va_list arguments);
