/* tool/preload.c: finds a path to the heap library that LD_PRELOAD can hold. */
#include "tool/preload.h"

#include "common/memory.h"
#include "common/prefix.h"
#include "tool/subcommands.h"
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAP_LIBRARY "lib/libvptrsan_heap.so"

/* Returns whether LD_PRELOAD can hold `path`. The dynamic loader splits the variable at spaces and
 * colons, expands names such as $LIB, and has no escape character. */
static bool loader_accepts(const char *path) { return !strpbrk(path, " :$"); }

/* Returns a folder that only this user can write to. Anyone else who could write there would choose
 * the code that gets preloaded. */
static char *make_private_folder(void) {
  const char *temporary = getenv("TMPDIR");
  if (!temporary || temporary[0] != '/' || !loader_accepts(temporary))
    temporary = P_tmpdir;
  char *folder = memory_format("%s/vptrsan-%u", temporary, geteuid());
  struct stat status;
  if ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
    err(STATUS_ERROR, "error: cannot create '%s'", folder);
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      status.st_mode & (S_IWGRP | S_IWOTH))
    errx(STATUS_ERROR, "error: '%s' is not a folder that only you can write to; set TMPDIR",
         folder);
  return folder;
}

/* Makes a symbolic link to the installation, and returns its path. The link is to the folder rather
 * than the heap library, so that $ORIGIN still leads to the core library. */
static char *make_alias(const char *prefix) {
  struct stat status;
  if (stat(prefix, &status) != 0)
    err(STATUS_ERROR, "error: cannot read '%s'", prefix);
  char *folder = make_private_folder();
  char *alias = memory_format("%s/%lx-%lx", folder, status.st_dev, status.st_ino);
  /* The rename replaces a stale link atomically, so a concurrent run always finds a link. */
  char *draft = memory_format("%s.%d", alias, getpid());
  if (symlink(prefix, draft) != 0 || rename(draft, alias) != 0)
    err(STATUS_ERROR, "error: cannot create the link '%s'", draft);
  free(draft);
  free(folder);
  return alias;
}

char *preload_heap_library(void) {
  char *prefix = prefix_find();
  char *alias = loader_accepts(prefix) ? NULL : make_alias(prefix);
  char *library = memory_format("%s/" HEAP_LIBRARY, alias ? alias : prefix);
  /* Fail now if the library is missing. The loader would only warn, and run the program
   * unchecked. */
  if (access(library, R_OK) != 0)
    err(STATUS_ERROR, "error: cannot read '%s/" HEAP_LIBRARY "'", prefix);
  free(alias);
  free(prefix);
  return library;
}
