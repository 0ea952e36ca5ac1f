/* tool/inspect.c: `vptrsan inspect`, which looks into the heap of a running program. */
#include "common/match.h"
#include "tool/growth.h"
#include "tool/heap_text.h"
#include "tool/massif.h"
#include "tool/options.h"
#include "tool/subcommands.h"
#include "tool/target.h"
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>

static const char usage[] =
    "usage: vptrsan inspect [--interval SECONDS] [--count N] [--top N] [--format FORMAT] PID\n"
    "\n"
    "Prints a running program's heap statistics, its live objects by class, and its leaks so far.\n"
    "The program pauses for as long as a fork takes, and then runs on.\n"
    "\n"
    "  --interval SECONDS   Look again and again, and show what has grown since the last look.\n"
    "  --count N            Stop after N looks. Without --interval, they are a second apart.\n"
    "  --top N              Show N entries of each list, and not 10.\n"
    "  --format json        Print one JSON object on one line for each look.\n"
    "  --format massif      Print a Massif profile with one snapshot for each look.\n"
    "\n"
    "The exit status is 0, or 2 after an error.\n";

enum { MAX_INTERVAL_SECONDS = 7 * 24 * 3600 };

static struct timespec parse_interval(const char *text) {
  char *end;
  const double seconds = strtod(text, &end);
  if (end == text || *end || !(seconds >= 0 && seconds <= MAX_INTERVAL_SECONDS))
    errx(STATUS_ERROR, "error: --interval must be a number of seconds from 0 to %d, not '%s'",
         MAX_INTERVAL_SECONDS, text);
  return (struct timespec){(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
}

static json_int_t milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void print_look(const json_t *look, long number, const char *format, size_t top) {
  if (match_word(format, "massif")) {
    massif_print(look, number);
  } else if (match_word(format, "json")) {
    json_dumpf(look, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
  } else {
    heap_text_print(look, number > 0, top);
  }
  if (fflush(stdout) != 0 || ferror(stdout))
    err(STATUS_ERROR, "error: cannot write the result");
}

int inspect_main(char **arguments) {
  const char *interval = NULL, *count = NULL, *top = "10", *format = "text";
  options_parse(arguments,
                (struct tool_option[]){{"--interval", &interval},
                                       {"--count", &count},
                                       {"--top", &top},
                                       {"--format", &format},
                                       {0}},
                usage);
  if (!match_word(format, "text json massif"))
    errx(STATUS_ERROR, "error: --format must be text, json or massif, not '%s'", format);
  if (!arguments[0] || arguments[1])
    errx(STATUS_ERROR, "error: inspect needs one process id; see vptrsan inspect --help");
  const struct timespec pause = parse_interval(interval ? interval : "1");
  const long looks = count ? options_count("--count", count, INT_MAX) : interval ? LONG_MAX : 1;
  const size_t entries = (size_t)options_count("--top", top, INT_MAX);
  const pid_t pid = (pid_t)options_count("a process id", arguments[0], INT_MAX);

  target_require(pid);
  const json_int_t start = milliseconds_now();
  json_t *last = NULL;
  for (long number = 0; number < looks; number++) {
    if (number)
      nanosleep(&pause, NULL);
    const json_int_t time = milliseconds_now() - start;
    json_t *look = target_ask(pid);
    if (!look && !last)
      errx(STATUS_ERROR, "error: process %d ended before it answered", pid);
    if (!look) {
      warnx("process %d has ended", pid);
      break;
    }
    json_object_set_new(look, "time_ms", json_integer(time));
    growth_join_entries(look);
    if (last)
      growth_add(look, last);
    print_look(look, number, format, entries);
    json_decref(last);
    last = look;
  }
  json_decref(last);
  return 0;
}
