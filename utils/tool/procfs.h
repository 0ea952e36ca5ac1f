/* tool/procfs.h: reads what /proc says about other processes. A path in a format starts below
 * /proc. */
#pragma once
#include "os/inspect_format.h"
#include <glob.h>
#include <stdbool.h>
#include <sys/types.h>

struct procfs_process { /* A process or a thread. All zeroes means that it is gone. */
  pid_t id, parent;
  char state, name[16];
};

/* Returns the whole paths that match a pattern. The caller passes them to globfree. */
__attribute__((format(printf, 1, 2))) glob_t procfs_list(const char *format, ...);
/* Returns 1 if the file has a line that holds `text`, 0 if it has none, and -1 if it may not be
 * read. */
__attribute__((format(printf, 2, 3))) int procfs_has_line(const char *text, const char *format,
                                                          ...);
bool procfs_catches(pid_t thread, int signal_number);

/* These take a folder such as /proc/7 or /proc/7/task/8. The second fills in the system call that
 * the thread sleeps in, if it can be seen. */
struct procfs_process procfs_describe(const char *folder);
void procfs_sample_wait(const char *folder, struct inspect_request *request);
