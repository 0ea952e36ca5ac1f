/* os/output_path.h: checks at start-up that a file which an option names can be written, so that a
 * wrong path does not lose a report later. A failure ends the process with a message that names
 * `option`. */
#pragma once
#include "base/text.h"

/* Adds the absolute form of `path` to `out`, because the program may change its directory, and
 * creates the folders that are missing. */
void output_path_prepare(struct text *out, const char *path, const char *option);
/* Ends the process if `result`, which an operation on `path` returned, is a negative errno. */
void output_path_require(long result, const char *path, const char *option);
