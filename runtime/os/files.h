/* os/files.h: reads and writes files without malloc or stdio. */
#pragma once
#include "base/text.h"

/* Returns a descriptor or a negative errno. */
int files_open(const char *path);
/* The same for writing at the end. The file is created if need be. */
int files_open_to_append(const char *path);
void files_close(int descriptor);
bool files_write(int descriptor, struct slice bytes);
/* One write to the end of the file, which is created if need be. Processes may share the file.
 * It works even if the process has no descriptor to spare. */
bool files_append(const char *path, struct slice bytes);
/* Reads as much of the file as `out` holds. Returns 0 or a negative errno. */
int files_read(const char *path, struct text *out);
const char *files_error(long negative_errno);
bool files_is_executable(const char *path);
/* Empties the file, if it exists. */
void files_truncate(const char *path);

/* Calls `visit` with each line, less its newline, until that returns false. A line longer than
 * 4 KB is cut short. Returns false if the file cannot be opened. */
bool files_for_each_line(const char *path, bool (*visit)(struct slice line, void *context),
                         void *context);
