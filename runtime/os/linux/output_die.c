/* os/linux/output_die.c: ends the process when the runtime cannot work. */
#include "os/output_die.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include <unistd.h>

void output_format_line(struct text *line, const char *format, va_list arguments) {
  text_add(line, "==%ld==VptrSanitizer: ", SYSCALL(SYS_getpid));
  line->capacity--;
  text_add_list(line, format, arguments);
  line->capacity++;
  text_add(line, "\n");
}

void output_die(const char *format, ...) {
  TEXT_ON_STACK(line, OUTPUT_LINE_BYTES);
  va_list arguments;
  va_start(arguments, format);
  output_format_line(&line, format, arguments);
  va_end(arguments);
  files_write(STDERR_FILENO, text_slice(&line));
  syscall_exit(1);
}
