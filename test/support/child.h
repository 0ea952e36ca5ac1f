// Starts and ends the child processes in which cases.h and rows.h run their cases. A report ends the
// process that it is about, so each case needs a process of its own.
#pragma once
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

// Forks, and sends the child's stdout and stderr to `output`. Returns 0 in the child.
static pid_t child_start(int output) {
  const pid_t child = fork();
  if (child < 0) abort();
  if (!child) {
    dup2(output, 1);
    dup2(output, 2);
  }
  return child;
}

// Waits for the child to end, and returns its wait status.
static int child_wait(pid_t child) {
  int status;
  if (waitpid(child, &status, 0) != child) abort();
  return status;
}
