/* os/linux/output_path.c: checks that a file which an option names can be written. */
#include "os/output_path.h"
#include "base/options.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/output_die.h"
#include <errno.h>
#include <unistd.h>

void output_path_require(long result, const char *path, const char *option) {
  if (result < 0)
    output_die("cannot write %s=%s: %s. Name a file in a folder that is writable.", option, path,
               files_error(result));
}

/* Creates each missing folder that `path` names before a slash. Returns 0 or a negative errno. */
static long make_folders(char *path) {
  long error = 0;
  for (char *at = path + 1; *at && !error; at++)
    if (*at == '/') {
      *at = 0;
      error = SYSCALL(SYS_faccessat, AT_FDCWD, path, F_OK)
                  ? SYSCALL(SYS_mkdirat, AT_FDCWD, path, 0777)
                  : 0;
      *at = '/';
      if (error == -EEXIST) /* Another process has just made it. */
        error = 0;
    }
  return error;
}

void output_path_prepare(struct text *out, const char *path, const char *option) {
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
  output_path_require(out->size + 1 < out->capacity ? 0 : -ENAMETOOLONG, path, option);
  output_path_require(make_folders(name.data), path, option);
  const long error = SYSCALL(SYS_faccessat, AT_FDCWD, out->data, W_OK);
  output_path_require(error == -ENOENT ? SYSCALL(SYS_faccessat, AT_FDCWD, name.data, W_OK | X_OK)
                                       : error,
                      path, option);
}
