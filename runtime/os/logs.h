/* os/logs.h: writes to the files that log_path and json_path name.
 *
 * A log is opened by its path for each write, because programs close descriptors that they do not
 * know. A spare descriptor is kept for when the path can no longer be opened, as after setuid or
 * chroot. There is no lock: any thread may append, but not while another sets the path. */
#pragma once
#include "base/text.h"

enum log { LOG_TEXT, LOG_JSON, LOG_COUNT };

/* Sets a log's path, or turns the log off if the path is empty. The JSON log is created at once,
 * and the text log at its first write. Ends the process if the path cannot be written. */
void logs_set_path(enum log log, const char *path);
/* Returns the absolute path of this process's log, or null if there is none. */
const char *logs_path(enum log log);
/* Returns false if the log is off or cannot be written. */
bool logs_append(enum log log, struct slice bytes);

/* The function opens a spare descriptor for each log that `user` could not open. Pass LOGS_NO_USER
 * if no log will be reachable, as before chroot. */
#define LOGS_NO_USER UINT32_MAX
void logs_keep_reachable(uint32_t user) CORE_API(logs_keep_reachable);
/* Returns the lowest descriptor from `first` on that is the only remaining way to a log, or -1. The
 * program must not be allowed to close it. */
int logs_next_needed(unsigned first) CORE_API(logs_next_needed);
