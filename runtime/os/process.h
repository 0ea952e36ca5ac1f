/* os/process.h: this process's environment, and helper processes. */
#pragma once
#include "base/text.h"

/* Works before libc has started. Null if the variable is not set. */
const char *process_getenv(const char *name);
/* The path of the running executable. */
const char *process_executable(void);
/* Returns the id of this process. It asks the kernel, so it is right after any kind of fork. */
long process_id(void);
/* Ends the process at once. No exit handler runs, and no stream is flushed. */
_Noreturn void process_exit(int status);
/* Ends the process by the signal's default action. */
_Noreturn void process_die_by(int signal_number);

/* A child whose standard input and output are `socket`. All zeroes is no child. */
struct child {
  int pid, socket;
};
/* It runs no fork handlers, and gives the child an empty environment. Returns 0 or a negative
 * errno. */
MUST_USE int process_spawn(struct child *child, const char *const arguments[]);
/* Sends `question` and reads until a blank line. False if the child dies or takes too long. */
MUST_USE bool process_ask(struct child *child, struct slice question, struct text *answer,
                          int timeout_ms);
void process_stop(struct child *child);

/* Runs `work` in a child that shares this process's memory, and waits for it. The child has its own
 * descriptors and user ids, and some descriptors are free even if this process has none to spare.
 * The program gets no SIGCHLD. If no child can be made, `work` does not run. */
void process_run_aside(void (*work)(void *context), void *context);
