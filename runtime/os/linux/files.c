/* os/linux/files.c: reads and writes files without malloc or stdio. */
#include "os/files.h"
#include "base/options.h"
#include "os/linux/syscall.h"
#include "os/output.h"
#include "os/process.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

int files_open(const char *path) { return (int)SYSCALL(SYS_open, path, O_RDONLY | O_CLOEXEC); }

void files_close(int descriptor) { SYSCALL(SYS_close, descriptor); }

bool files_write(int descriptor, struct slice bytes) {
  while (bytes.size) {
    const long written = SYSCALL(SYS_write, descriptor, bytes.data, bytes.size);
    if (written > 0)
      bytes = (struct slice){bytes.data + written, bytes.size - (size_t)written};
    else if (written == -EAGAIN) /* A full pipe that does not block. */
      SYSCALL(SYS_poll, (&(struct pollfd){descriptor, POLLOUT, 0}), 1, -1);
    else if (written != -EINTR)
      return false;
  }
  return true;
}

int files_open_to_append(const char *path) {
  return (int)SYSCALL(SYS_open, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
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
    process_run_aside(append, &addition);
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

void files_require_output(long result, const char *path, const char *option) {
  if (result < 0)
    output_die("cannot write %s=%s: %s. Name a file in a folder that is writable.", option, path,
               files_error(result));
}

/* Makes each missing folder that `path` names before a slash. Returns 0 or a negative errno. */
static long make_folders(char *path) {
  long error = 0;
  for (char *at = path + 1; *at && !error; at++)
    if (*at == '/') {
      *at = 0;
      error = SYSCALL(SYS_access, path, F_OK) ? SYSCALL(SYS_mkdir, path, 0777) : 0;
      *at = '/';
      if (error == -EEXIST) /* Another process has just made it. */
        error = 0;
    }
  return error;
}

void files_prepare_output(struct text *out, const char *path, const char *option) {
  if (path[0] != '/' && SYSCALL(SYS_getcwd, out->data, out->capacity) > 0) {
    out->size = slice_of(out->data).size;
    text_add(out, "/");
  }
  text_add_raw(out, slice_of(path));
  struct slice folder = text_slice(out);
  slice_last(&folder, '/');
  TEXT_ON_STACK(name, OPTION_PATH_MAX + 1);
  text_add_raw(&name, folder);
  text_add(&name, "/");
  files_require_output(out->size + 1 < out->capacity ? 0 : -ENAMETOOLONG, path, option);
  files_require_output(make_folders(name.data), path, option);
  const long error = SYSCALL(SYS_access, out->data, W_OK);
  files_require_output(error == -ENOENT ? SYSCALL(SYS_access, name.data, W_OK | X_OK) : error, path,
                       option);
}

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
