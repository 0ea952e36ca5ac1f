/* tool/describe.c: `vptrsan describe`, which says what lived at an address in a core file.
 *
 * A child process loads the core file's memory, and calls the runtime that is in it. So the answer
 * is the one that the live program would have given, whichever release built it. */
#include "tool/core_file.h"
#include "tool/machine.h"
#include "tool/options.h"
#include "tool/print.h"
#include "tool/subcommands.h"
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: vptrsan describe CORE ADDRESS\n"
    "\n"
    "Says what lived at a hexadecimal address when a core file was written, and gives its "
    "history.\n"
    "The program and its libraries must be where they were. This runs code that the core file\n"
    "names, so use it only on core files that you trust.\n";

enum { PATIENCE_SECONDS = 120, MAX_RESTARTS = 60, STATUS_ADDRESSES_TAKEN = 3 };
#define RESTARTS_VARIABLE "VPTRSAN_DESCRIBE_RESTARTS"

static uintptr_t page_bytes;

/* gdb leaves the pages that were never touched out of its core files. They hold zeros. */
static void supply_page(int signal_number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_code != SEGV_MAPERR ||
      mmap((void *)((uintptr_t)info->si_addr & -page_bytes), page_bytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
    signal(signal_number, SIG_DFL);
}

static _Noreturn void describe_in_child(const struct core_file *core, uintptr_t function,
                                        uintptr_t address) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  alarm(PATIENCE_SECONDS);
  if (!core_file_load(core))
    exit(STATUS_ADDRESSES_TAKEN);
  page_bytes = (uintptr_t)getpagesize();
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = supply_page, .sa_flags = SA_SIGINFO},
            NULL);
  const volatile uintptr_t own_pointer = (uintptr_t)__builtin_thread_pointer();
  machine_set_thread_pointer(core->thread_pointer);
  const char *text = ((const char *(*)(uintptr_t))function)(address);
  machine_set_thread_pointer(own_pointer);
  print_escaped(stdout, "%s", text);
  exit(fflush(stdout) ? STATUS_ERROR : 0);
}

/* A new process has its own memory at other random addresses. On AArch64 those vary by only a
 * gigabyte, so they often collide again. */
static _Noreturn void start_again(char *core, char *address) {
  const char *given = getenv(RESTARTS_VARIABLE);
  const long restarts = given ? strtol(given, NULL, 10) : 0;
  if (restarts >= 0 && restarts < MAX_RESTARTS) {
    char count[sizeof "9223372036854775807"];
    snprintf(count, sizeof count, "%ld", restarts + 1);
    setenv(RESTARTS_VARIABLE, count, 1);
    personality(PER_LINUX);
    execv("/proc/self/exe", (char *[]){"vptrsan", "describe", "--", core, address, NULL});
  }
  errx(STATUS_ERROR,
       "error: %s: this command needs some of the program's addresses itself; is "
       "kernel.randomize_va_space 0?",
       core);
}

int describe_main(char **arguments) {
  options_parse(arguments, (struct tool_option[]){{0}}, usage);
  if (!arguments[0] || !arguments[1] || arguments[2])
    errx(STATUS_ERROR,
         "error: describe needs a core file and an address; see vptrsan describe --help");
  char *end;
  errno = 0;
  const uintptr_t address = strtoull(arguments[1], &end, 16);
  if (errno || *end || end == arguments[1])
    errx(STATUS_ERROR, "error: '%s' is not a hexadecimal address", arguments[1]);
  static struct core_file core;
  core = core_file_open(arguments[0]);
  const uintptr_t function =
      core_file_find_symbol(&core, "/libvptrsan_core.so", "__vptrsan_describe_in_core");
  if (!function)
    errx(STATUS_ERROR, "error: %s: the program did not run under vptrsan", core.path);

  const pid_t child = fork();
  if (child == 0)
    describe_in_child(&core, function, address);
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    err(STATUS_ERROR, "error: cannot start a process");
  if (WIFSIGNALED(status))
    errx(STATUS_ERROR,
         "error: %s: the runtime's records in the core file are damaged or incomplete (%s)",
         core.path, strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == STATUS_ADDRESSES_TAKEN)
    start_again(arguments[0], arguments[1]);
  return WEXITSTATUS(status) ? STATUS_ERROR : 0;
}
