/* common/prefix.c: finds the installation from the program's real path. */
#include "common/prefix.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

char *prefix_find(void) {
  char *path = realpath("/proc/self/exe", NULL);
  if (!path)
    err(2, "error: cannot find this program's folder through /proc/self/exe");
  for (int level = 0; level < 2; level++) {
    char *slash = strrchr(path, '/');
    if (slash)
      *slash = '\0';
  }
  return path;
}
