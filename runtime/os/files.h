/* os/files.h: reads and writes files without malloc or stdio. Any thread or signal handler may call
 * these. They leave errno alone, and are no cancellation points. */
#pragma once
#include "base/text.h"

/* Opens a file for reading. Returns a descriptor or a negative errno. */
int files_open(const char *path);
/* Opens a file for writing at its end, and creates it if need be. Returns a descriptor or a
 * negative errno. */
int files_open_to_append(const char *path);
void files_close(int descriptor);
/* Writes all the bytes, waiting for room if it must. Returns false after an error. */
bool files_write(int descriptor, struct slice bytes);
/* Appends the bytes with one write, so that several processes may share the file. It creates the
 * file if need be, and works even if the process has no descriptor to spare. */
bool files_append(const char *path, struct slice bytes);
/* Reads as much of the file as `out` holds. Returns 0 or a negative errno. */
int files_read(const char *path, struct text *out);
/* Returns the description of an error that one of these functions returned. */
const char *files_error(long negative_errno);
bool files_is_executable(const char *path);
/* Appends the path of the current folder, if it is known. */
void files_add_current_folder(struct text *out);
/* Empties the file, if it exists. */
void files_truncate(const char *path);

/* Calls `visit` with each line, without its newline, until `visit` returns false. A line longer
 * than 4 KB is cut short. Returns false if the file cannot be opened. */
bool files_for_each_line(const char *path, bool (*visit)(struct slice line, void *context),
                         void *context);
