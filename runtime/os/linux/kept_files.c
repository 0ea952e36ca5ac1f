/* os/linux/kept_files.c: descriptors that the runtime keeps open while the program runs. */
#include "os/kept_files.h"
#include "base/bits.h"
#include "os/linux/syscall.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A kept file gets the first free number from here on, if the process may have so many. */
enum { HIGH_DESCRIPTOR = 512 };

struct kept_file kept_files_keep(int descriptor) {
  long moved = SYSCALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
  /* If the program has closed stderr, a file with that number would be sent the report. */
  if (moved < 0 && descriptor <= STDERR_FILENO)
    moved = SYSCALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (moved >= 0 || descriptor <= STDERR_FILENO) {
    SYSCALL(SYS_close, descriptor);
    descriptor = (int)moved;
  }
  struct stat status = {0};
  if (SYSCALL(SYS_fstat, descriptor, &status))
    return (struct kept_file){0};
  return (struct kept_file){descriptor, status.st_dev, status.st_ino};
}

static bool look_at(struct kept_file file, struct stat *status) {
  return file.descriptor && SYSCALL(SYS_fstat, file.descriptor, status) == 0 &&
         status->st_dev == file.device && status->st_ino == file.inode;
}

bool kept_files_is_open(struct kept_file file) { return look_at(file, &(struct stat){0}); }

void kept_files_close(struct kept_file *file) {
  if (kept_files_is_open(*file))
    SYSCALL(SYS_close, file->descriptor);
  *file = (struct kept_file){0};
}

static uint64_t version_of(const struct stat *status) {
  const uint64_t parts[] = {status->st_ino, (uint64_t)status->st_size,
                            (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
  uint64_t hash = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    hash = (hash ^ parts[i]) * HASH_MULTIPLIER;
  return hash | 1;
}

uint64_t kept_files_version_at(const char *path) {
  struct stat status = {0};
  return SYSCALL(SYS_newfstatat, AT_FDCWD, path, &status, 0) ? 0 : version_of(&status);
}

void kept_files_add_path(struct text *out, struct kept_file file, long holder) {
  text_add(out, "/proc/%ld/fd/%d", holder, file.descriptor);
}
