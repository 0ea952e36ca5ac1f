/* os/kept_files.h: descriptors that the runtime keeps open while the program runs. The program may
 * close one and get its number for another file, so each is checked before it is used. */
#pragma once
#include "base/text.h"

struct kept_file { /* All zeroes is no file. */
  int descriptor;
  uint64_t device, inode;
};

/* Takes over `descriptor`, and moves it out of the range that the program's own files get. */
struct kept_file kept_files_keep(int descriptor);
bool kept_files_is_open(struct kept_file file);
/* Closes the file, unless the program has done so, and empties `*file`. */
void kept_files_close(struct kept_file *file);

/* Returns a number that changes when the file at `path` is replaced or written, or 0. */
uint64_t kept_files_version_at(const char *path);
/* Appends a path by which any process of this user can open the file that `holder` keeps. */
void kept_files_add_path(struct text *out, struct kept_file file, long holder);
