/* os/process.h: reads this process's environment, ends it, and runs child processes. Nothing here
 * allocates or takes a lock, so a signal handler may call it. */
#pragma once
#include "os/kept_files.h"

/* Returns the value of a variable, or null if it is not set. It works before libc has started. */
const char *process_getenv(const char *name);
/* Returns the path of the running executable. */
const char *process_executable(void);
/* Returns the id of this process. It asks the kernel, so it is right after any kind of fork. */
long process_id(void);
/* Ends the process at once. No exit handler runs, and no stream is flushed. */
_Noreturn void process_exit(int status);
/* Ends the process by the signal's default action. */
_Noreturn void process_die_by(int signal_number);

/* A child process whose standard input and output are `socket`. If all fields are 0, there is no
 * child. */
struct child {
  int pid;
  struct kept_file socket;
  /* It has been handed to the system's first process, so the program's own calls of wait never see
   * it. It ends when its socket is closed. */
  bool is_detached;
};

/* Starts the program `arguments[0]` with an empty environment and none of this process's files,
 * without running fork handlers. Returns 0 or a negative errno. */
MUST_USE int process_spawn(struct child *child, const char *const arguments[]);
/* Sends `question`, and reads the answer up to a blank line. Returns false if the child dies or
 * takes too long. */
MUST_USE bool process_ask(struct child *child, struct slice question, struct text *answer,
                          int timeout_ms);
/* Ends the child, if there is one. */
void process_stop(struct child *child);

/* Runs `work` in a child that shares this process's memory, and waits for it. The child has its own
 * descriptors and user ids, and some descriptors are free even if this process has none to spare.
 * The program gets no SIGCHLD. If no child can be made, `work` does not run. */
void process_run_in_helper(void (*work)(void *context), void *context);
