/* tool/paths.c: tidies the paths in reports. */
#include "tool/paths.h"

#include "common/match.h"
#include "common/memory.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

char *paths_current_folder(void) {
  char *folder = get_current_dir_name();
  if (!folder)
    err(STATUS_ERROR, "error: cannot find the current folder");
  char *with_slash = memory_format("%s%s", folder, folder[1] ? "/" : "");
  free(folder);
  return with_slash;
}

static char *without_dots(const char *path) {
  char *plain = memory_require(calloc(strlen(path) + 2, 1)), *end = plain;
  for (size_t size; *(path += strspn(path, "/")); path += size) {
    size = strcspn(path, "/");
    if (match_item(path, size, "..", ' ')) {
      char *slash = memrchr(plain, '/', (size_t)(end - plain));
      end = slash ? slash : plain;
    } else if (!match_item(path, size, ".", ' ')) {
      end = mempcpy(stpcpy(end, "/"), path, size);
    }
  }
  *end = '\0';
  return plain;
}

/* After a symbolic link, ".." leads elsewhere than the text says. The disk is asked only if the
 * text leads nowhere, because the log may come from another machine. */
char *paths_normalize(const char *folder, const char *path) {
  char *whole = memory_format("%s%s", path[0] == '/' ? "" : folder, path),
       *plain = without_dots(whole);
  char *real = strstr(whole, "/../") && access(plain, F_OK) != 0 ? realpath(whole, NULL) : NULL;
  free(whole);
  if (!real)
    return plain;
  free(plain);
  return real;
}
