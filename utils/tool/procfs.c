/* tool/procfs.c: reads what /proc says about other processes. */
#include "tool/procfs.h"

#include "common/memory.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the first line of the file that holds `text`, or null and sets errno. It frees `path`. */
static char *find_line(char *path, const char *text) {
  FILE *file = fopen(path, "r");
  int error = file ? 0 : errno;
  free(path);
  char *line = NULL;
  bool is_found = false;
  for (size_t room = 0; file && !is_found && getline(&line, &room, file) >= 0;)
    is_found = strstr(line, text);
  if (file) {
    error = ferror(file) ? errno : 0;
    fclose(file);
  }
  if (is_found)
    return line;
  free(line);
  errno = error;
  return NULL;
}

static char *make_path(const char *format, va_list values) {
  char *rest = memory_format_list(format, values), *path = memory_format("/proc/%s", rest);
  free(rest);
  return path;
}

glob_t procfs_list(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *pattern = make_path(format, values);
  va_end(values);
  glob_t found = {0};
  glob(pattern, GLOB_NOSORT, NULL, &found);
  free(pattern);
  return found;
}

int procfs_has_line(const char *text, const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *line = find_line(make_path(format, values), text);
  const int result = line ? 1 : errno == EACCES || errno == EPERM ? -1 : 0;
  va_end(values);
  free(line);
  return result;
}

bool procfs_catches(pid_t thread, int signal_number) {
  char *line = find_line(memory_format("/proc/%d/status", thread), "SigCgt:\t");
  const bool catches = line && strtoull(strchr(line, '\t'), NULL, 16) >> (signal_number - 1) & 1;
  free(line);
  return catches;
}

/* The line is "ID (NAME) STATE PARENT ...", and the name may hold parentheses. */
struct procfs_process procfs_describe(const char *folder) {
  struct procfs_process process = {0};
  char *line = find_line(memory_format("%s/stat", folder), "(");
  const char *name = line ? strchr(line, '(') + 1 : NULL, *end = line ? strrchr(line, ')') : NULL;
  if (end && strlen(end) > sizeof ") S") {
    process = (struct procfs_process){(pid_t)strtol(line, NULL, 10),
                                      (pid_t)strtol(end + 3, NULL, 10), end[2], ""};
    snprintf(process.name, sizeof process.name, "%.*s", (int)(end - name), name);
  }
  free(line);
  return process;
}

/* The line holds the call's number, six arguments, the stack pointer and the pc. */
void procfs_sample_wait(const char *folder, struct inspect_request *request) {
  char *line = find_line(memory_format("%s/syscall", folder), " "), *at = line;
  uint64_t numbers[9] = {0};
  for (size_t i = 0; line && i < sizeof numbers / sizeof *numbers; i++)
    numbers[i] = strtoull(at, &at, 0);
  *request = (struct inspect_request){0, (uint32_t)numbers[0], numbers[1], numbers[7], numbers[8]};
  free(line);
}
