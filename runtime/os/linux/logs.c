/* os/linux/logs.c: writes to the files that log_path and json_path name. */
#include "os/logs.h"
#include "arch/bytes.h"
#include "base/bits.h"
#include "base/options.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/output_path.h"
#include "os/process.h"
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct log_file {
  char path[OPTION_PATH_MAX];
  int spare; /* The spare descriptor, or 0 if there is none. */
  /* The file that `spare` was opened on. The program may have reused the number since. */
  struct stat file;
  bool is_needed; /* The path can no longer be opened. */
} logs[LOG_COUNT];

static bool has_spare(const struct log_file *log) {
  struct stat now;
  return log->spare && SYSCALL(SYS_fstat, log->spare, &now) == 0 &&
         now.st_dev == log->file.st_dev && now.st_ino == log->file.st_ino;
}

static void close_spare(struct log_file *log) {
  if (has_spare(log))
    files_close(log->spare);
  log->spare = 0;
  log->is_needed = false;
}

/* Opens the spare descriptor. It gets a high number, so that the program's own descriptors keep
 * their usual numbers. Returns a negative errno if the log cannot be opened. */
static int open_spare(enum log which) {
  enum { HIGHEST_LIMIT = 1024, MARGIN = 2 * LOG_COUNT };
  struct log_file *log = &logs[which];
  const int file = files_open_to_append(logs_path(which));
  if (file < 0)
    return file;
  struct rlimit limit = {0};
  SYSCALL(SYS_getrlimit, RLIMIT_NOFILE, &limit);
  const long spare =
      SYSCALL(SYS_fcntl, file, F_DUPFD_CLOEXEC, min_size(limit.rlim_cur, HIGHEST_LIMIT) - MARGIN);
  if (spare > 0 && SYSCALL(SYS_fstat, spare, &log->file) == 0)
    log->spare = (int)spare;
  files_close(file);
  return 0;
}

void logs_set_path(enum log which, const char *path) {
  const char *const option = which == LOG_JSON ? "json_path" : "log_path";
  struct log_file *log = &logs[which];
  close_spare(log);
  log->path[0] = 0;
  if (!path[0])
    return;
  output_path_prepare(&(struct text){log->path, 0, sizeof log->path}, path, option);
  /* Create the JSON log now, so that a clean run can be told from a program that never ran. */
  if (which == LOG_JSON)
    output_path_require(open_spare(which), path, option);
}

const char *logs_path(enum log which) {
  static char path[OPTION_PATH_MAX + 16];
  if (!logs[which].path[0] || which == LOG_JSON)
    return logs[which].path[0] ? logs[which].path : NULL;
  /* Several threads may be here at once, so the name is built elsewhere and `path` never holds half
   * of it. */
  TEXT_ON_STACK(name, sizeof path);
  text_add_raw(&name, slice_of(logs[which].path));
  text_add(&name, ".%ld", SYSCALL(SYS_getpid));
  bytes_copy(path, name.data, name.size + 1);
  return path;
}

bool logs_append(enum log which, struct slice bytes) {
  const struct log_file *log = &logs[which];
  return log->path[0] && (files_append(logs_path(which), bytes) ||
                          (has_spare(log) && files_write(log->spare, bytes)));
}

struct trial {
  const char *path;
  uint32_t user;
  bool is_writable;
};

static void try_as_user(void *context) {
  struct trial *trial = context;
  /* If the helper may not change its user, the program cannot either, and keeps its access. */
  trial->is_writable = SYSCALL(SYS_setresuid, trial->user, trial->user, trial->user) != 0 ||
                       SYSCALL(SYS_faccessat, AT_FDCWD, trial->path, W_OK) == 0;
}

/* Returns whether `user` could write the log. For the text log it tests the folder, because that
 * file is not created until there is something to write. */
static bool is_reachable(enum log which, uint32_t user) {
  struct slice target = slice_of(logs[which].path);
  if (which == LOG_TEXT)
    target.size -= slice_last(&(struct slice){target.data, target.size}, '/').size;
  TEXT_ON_STACK(path, OPTION_PATH_MAX);
  text_add_raw(&path, target);
  struct trial trial = {path.data, user, false};
  if (user != LOGS_NO_USER)
    process_run_in_helper(try_as_user, &trial);
  return trial.is_writable;
}

void logs_keep_reachable(uint32_t user) {
  for (enum log which = 0; which < LOG_COUNT; which++)
    if (logs[which].path[0] && !is_reachable(which, user)) {
      if (!has_spare(&logs[which]))
        open_spare(which);
      logs[which].is_needed = true;
    }
}

int logs_next_needed(unsigned first) {
  int next = -1;
  for (const struct log_file *log = logs; log < logs + LOG_COUNT; log++)
    if (log->is_needed && (unsigned)log->spare >= first && (next < 0 || log->spare < next) &&
        has_spare(log))
      next = log->spare;
  return next;
}
