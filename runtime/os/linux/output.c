/* os/linux/output.c: writes the runtime's messages to their destination. */
#include "os/output.h"
#include "base/options.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/logs.h"
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int stream = STDERR_FILENO;
static struct stat first_stdout, first_stderr;
static struct text *capture;
static bool is_forked;

void output_set_descriptor(int descriptor) {
  stream = descriptor;
  logs_set_path(LOG_TEXT, "");
}

void output_set_path(const char *path) {
  const struct slice name = slice_of(path);
  output_set_descriptor(slice_is(name, "stdout") ? STDOUT_FILENO : STDERR_FILENO);
  if (name.size && !slice_is(name, "stdout") && !slice_is(name, "stderr"))
    logs_set_path(LOG_TEXT, path);
}

void output_start(void) {
  SYSCALL(SYS_fstat, STDOUT_FILENO, &first_stdout);
  SYSCALL(SYS_fstat, STDERR_FILENO, &first_stderr);
}

void output_capture(struct text *text) { capture = text; }

void output_write(struct slice bytes) {
  if (capture)
    text_add_raw(capture, bytes);
  else if (!logs_append(LOG_TEXT, bytes))
    files_write(stream, bytes);
}

bool output_is_terminal(void) {
  char attributes[64];
  return !capture && !logs_path(LOG_TEXT) && SYSCALL(SYS_ioctl, stream, TCGETS, attributes) == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Returns whether descriptor 2 is still the file that was stderr or stdout at start-up. A daemon
 * may have reused the number for its data. */
static bool stderr_is_for_messages(void) {
  struct stat now;
  return SYSCALL(SYS_fstat, STDERR_FILENO, &now) == 0 &&
         (is_same_file(&now, &first_stderr) || is_same_file(&now, &first_stdout));
}

void output_after_fork(void) { is_forked = true; }

/* A test forks, and gives the child a pipe or a nameless file as its stderr. GoogleTest uses a
 * named file, and may start the child afresh. */
bool output_is_under_death_test(void) {
  char name[256] = "";
  struct stat now = {0};
  SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/fd/2", name, sizeof name - 1);
  return slice_contains(slice_of(name), "captured_stream") ||
         (is_forked && SYSCALL(SYS_fstat, STDERR_FILENO, &now) == 0 &&
          !is_same_file(&now, &first_stderr) &&
          (S_ISFIFO(now.st_mode) || (S_ISREG(now.st_mode) && !now.st_nlink)));
}

static void write_notice(const char *format, va_list arguments) {
  if (!logs_path(LOG_TEXT) && stream == STDERR_FILENO && !stderr_is_for_messages())
    return;
  TEXT_ON_STACK(line, OUTPUT_LINE_BYTES);
  output_format_line(&line, format, arguments);
  output_write(text_slice(&line));
}

void output_notice(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_notice(format, arguments);
  va_end(arguments);
}

void output_unchecked(bool *has_told, const char *format, ...) {
  if (!options.warn_unchecked || __atomic_load_n(has_told, __ATOMIC_RELAXED) ||
      __atomic_exchange_n(has_told, true, __ATOMIC_RELAXED))
    return;
  va_list arguments;
  va_start(arguments, format);
  write_notice(format, arguments);
  va_end(arguments);
}
