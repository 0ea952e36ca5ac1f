/* os/linux/files.c: reads and writes files without malloc or stdio. */
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/process.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

int files_open(const char *path) {
  return (int)SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

void files_close(int descriptor) { SYSCALL(SYS_close, descriptor); }

bool files_write(int descriptor, struct slice bytes) {
  while (bytes.size) {
    const long written = SYSCALL(SYS_write, descriptor, bytes.data, bytes.size);
    if (written > 0)
      bytes = (struct slice){bytes.data + written, bytes.size - (size_t)written};
    else if (written == -EAGAIN) /* The descriptor is a non-blocking pipe that is full. */
      SYSCALL(SYS_ppoll, (&(struct pollfd){descriptor, POLLOUT, 0}), 1, NULL);
    else if (written != -EINTR)
      return false;
  }
  return true;
}

int files_open_to_append(const char *path) {
  return (int)SYSCALL(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

struct addition {
  const char *path;
  struct slice bytes;
  int file;
  bool is_written;
};

static void append(void *context) {
  struct addition *addition = context;
  addition->file = files_open_to_append(addition->path);
  if (addition->file < 0)
    return;
  addition->is_written = files_write(addition->file, addition->bytes);
  files_close(addition->file);
}

bool files_append(const char *path, struct slice bytes) {
  struct addition addition = {.path = path, .bytes = bytes};
  append(&addition);
  if (addition.file == -EMFILE)
    process_run_in_helper(append, &addition);
  return addition.is_written;
}

static long read_some(int file, char *to, size_t size) {
  long got;
  do
    got = SYSCALL(SYS_read, file, to, size);
  while (got == -EINTR);
  return got;
}

int files_read(const char *path, struct text *out) {
  const int file = files_open(path);
  if (file < 0)
    return file;
  long got;
  while ((got = read_some(file, out->data + out->size, out->capacity - out->size - 1)) > 0)
    out->size += (size_t)got;
  out->data[out->size] = 0;
  files_close(file);
  return (int)got;
}

const char *files_error(long negative_errno) { return strerrordesc_np((int)-negative_errno); }

bool files_is_executable(const char *path) {
  return SYSCALL(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

void files_truncate(const char *path) { SYSCALL(SYS_truncate, path, 0); }

bool files_for_each_line(const char *path, bool (*visit)(struct slice line, void *context),
                         void *context) {
  const int file = files_open(path);
  if (file < 0)
    return false;
  char chunk[2048], line[4096];
  size_t length = 0;
  bool wants_more = true;
  for (long got; wants_more && (got = read_some(file, chunk, sizeof chunk)) > 0;)
    for (long i = 0; i < got && wants_more; i++) {
      if (chunk[i] == '\n') {
        wants_more = visit((struct slice){line, length}, context);
        length = 0;
      } else if (length < sizeof line) {
        line[length++] = chunk[i];
      }
    }
  if (length)
    visit((struct slice){line, length}, context);
  files_close(file);
  return true;
}

void files_add_current_folder(struct text *out) {
  const long size = SYSCALL(SYS_getcwd, out->data + out->size, out->capacity - out->size);
  out->size += size > 0 ? (size_t)size - 1 : 0;
}
