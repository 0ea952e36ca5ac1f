/* tool/target.c: asks a running program to describe its heap. */
#include "tool/target.h"

#include "common/match.h"
#include "common/memory.h"
#include "os/inspect_format.h"
#include "tool/procfs.h"
#include "tool/subcommands.h"
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A request that meets a leak check is dropped, so it is made several times. */
enum { ATTEMPTS = 10, POLLS_PER_ATTEMPT = 400, POLL_US = 5000 };

static volatile sig_atomic_t copy; /* The program's copy of itself, which works on the answer. */

static bool has_ended(const struct procfs_process *process) {
  return !process->state || strchr("ZX", process->state);
}

/* A process whose first thread has ended lives on in the others. */
static pid_t find_thread(pid_t pid, struct inspect_request *request) {
  glob_t threads = procfs_list("%d/task/[0-9]*", pid);
  pid_t chosen = 0;
  for (size_t i = 0; i < threads.gl_pathc && !request->pc; i++) {
    const struct procfs_process thread = procfs_describe(threads.gl_pathv[i]);
    if (has_ended(&thread))
      continue;
    if (strchr("Tt", thread.state))
      errx(STATUS_ERROR, "error: process %d is stopped, so it cannot answer", pid);
    /* The kernel's io_uring workers never handle a signal. */
    if (match_prefix(thread.name, "iou-") || (chosen && thread.state != 'S'))
      continue;
    chosen = thread.id;
    procfs_sample_wait(threads.gl_pathv[i], request);
  }
  globfree(&threads);
  return chosen;
}

/* Returns why the process would not answer a request, or null. */
static const char *find_obstacle(pid_t pid, pid_t thread) {
  const int found = procfs_has_line(INSPECT_MARK, "%d/task/%d/maps", pid, thread);
  if (found < 0 || (kill(pid, 0) != 0 && errno == EPERM))
    return "only its own user or root may inspect it";
  if (!found)
    return "it does not run with this release of vptrsan's heap library";
  return procfs_catches(thread, INSPECT_SIGNAL) ? NULL : "it has removed the handler of signal 33";
}

/* Returns false if the process has ended. A thread that is just ending, or that runs exec, looks
 * like one of a foreign process, so an obstacle counts only if it lasts. */
static bool is_listening(pid_t pid) {
  enum { LOOKS = 40 };
  const char *obstacle = NULL;
  for (int look = 0; look < LOOKS; look++, usleep(POLL_US)) {
    const pid_t thread = find_thread(pid, &(struct inspect_request){0});
    obstacle = thread ? find_obstacle(pid, thread) : NULL;
    if (!obstacle)
      return thread;
  }
  errx(STATUS_ERROR, "error: process %d cannot be inspected, because %s", pid, obstacle);
}

void target_require(pid_t pid) {
  if (!is_listening(pid))
    errx(STATUS_ERROR, "error: there is no process %d", pid);
}

/* Returns false if the process has ended. */
static bool send_request(pid_t pid, uint32_t token) {
  struct inspect_request request = {0};
  const pid_t sleeper = is_listening(pid) ? find_thread(pid, &request) : 0;
  request.token = token;
  siginfo_t info = {.si_signo = INSPECT_SIGNAL, .si_code = INSPECT_CODE};
  memcpy((char *)&info + offsetof(siginfo_t, si_pid), &request, sizeof request);
  if (sleeper && syscall(SYS_rt_tgsigqueueinfo, pid, sleeper, INSPECT_SIGNAL, &info) != 0 &&
      errno != ESRCH)
    err(STATUS_ERROR, "error: cannot send a request to process %d", pid);
  return sleeper;
}

static bool has_name(const struct procfs_process *process, const char *prefix, uint32_t token) {
  const char *digits = match_prefix(process->name, prefix);
  return digits && strtoul(digits, NULL, 16) == token;
}

static pid_t find_copy(pid_t pid, uint32_t token) {
  glob_t all = procfs_list("[0-9]*");
  pid_t found = 0;
  for (size_t i = all.gl_pathc; i-- && !found;) {
    const struct procfs_process process = procfs_describe(all.gl_pathv[i]);
    if (process.parent == pid &&
        (has_name(&process, INSPECT_WORKING, token) || has_name(&process, INSPECT_READY, token)))
      found = process.id;
  }
  globfree(&all);
  return found;
}

/* Waits until the copy has its answer or, with a token of 0, until it has ended. Returns whether it
 * lives. */
static bool wait_for_copy(uint32_t token) {
  char *folder = memory_format("/proc/%d", copy);
  struct procfs_process now;
  while (now = procfs_describe(folder), !has_ended(&now) && !has_name(&now, INSPECT_READY, token))
    usleep(POLL_US);
  free(folder);
  return !has_ended(&now);
}

static json_t *collect(pid_t pid, uint32_t token) {
  char *path = memory_format("/proc/%d/fd/%d", copy, INSPECT_DESCRIPTOR);
  json_error_t error = {.text = "its copy has ended early, perhaps for lack of memory"};
  json_t *answer = wait_for_copy(token) ? json_load_file(path, 0, &error) : NULL;
  free(path);
  kill(copy, SIGKILL);
  wait_for_copy(0);
  copy = 0;
  send_request(pid, 0);
  if (!answer)
    errx(STATUS_ERROR, "error: process %d gave no answer: %s", pid, error.text);
  return answer;
}

/* The copy holds on to the program's old pages for as long as it lives. */
static void end_copy_too(int signal_number) {
  if (copy)
    kill(copy, SIGKILL);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

json_t *target_ask(pid_t pid) {
  signal(SIGINT, end_copy_too);
  signal(SIGTERM, end_copy_too);
  uint32_t token = 0;
  if (getrandom(&token, sizeof token, 0) < 0)
    err(STATUS_ERROR, "error: cannot get a random number");
  token = token >> (32 - INSPECT_TOKEN_BITS) | 1;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    if (!send_request(pid, token))
      return NULL;
    for (int poll = 0; poll < POLLS_PER_ATTEMPT; poll++) {
      usleep(POLL_US);
      copy = find_copy(pid, token);
      if (copy)
        return collect(pid, token);
      if (kill(pid, 0) != 0)
        return NULL;
    }
  }
  errx(STATUS_ERROR,
       "error: process %d does not answer; it may be unable to fork, or one of its threads would "
       "not stop",
       pid);
}
