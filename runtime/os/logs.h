/* os/logs.h: the files that log_path and json_path name.
 *
 * A log is opened by its path for each write, since programs close descriptors that they do not
 * know. A spare descriptor is kept for when the path is out of reach, as after setuid or chroot. */
#pragma once
#include "base/text.h"

enum log { LOG_TEXT, LOG_JSON, LOG_COUNT };

/* An empty path names no log. The JSON log is created at once, and the text log at its first write.
 * Ends the process if the path cannot be written. */
void logs_set_path(enum log log, const char *path);
/* The absolute path of this process's log, or null if there is none. */
const char *logs_path(enum log log);
bool logs_append(enum log log, struct slice bytes);

/* Opens each log that would be out of the reach of `user`. LOGS_NO_USER reaches none. */
#define LOGS_NO_USER UINT32_MAX
void logs_keep_reachable(uint32_t user) CORE_API(logs_keep_reachable);
/* The lowest descriptor from `first` on that is the only way left to a log, or -1. */
int logs_next_needed(unsigned first) CORE_API(logs_next_needed);
