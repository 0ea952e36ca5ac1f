/* tool/summary.c: `vptrsan summary`, which lists the distinct bugs in JSON logs. */
#include "common/match.h"
#include "report/json_format.h"
#include "tool/html.h"
#include "tool/log.h"
#include "tool/options.h"
#include "tool/print.h"
#include "tool/sarif.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { PROGRAMS_SHOWN = 3 };

static const char usage[] =
    "usage: vptrsan summary [--format text|sarif] [--html FILE] LOG...\n"
    "\n"
    "Merges the reports in logs that VPTRSAN_OPTIONS=json_path=LOG wrote into distinct bugs, the\n"
    "most frequent first. Reports of one kind and class at one line are one bug.\n"
    "\n"
    "  --format sarif   Print SARIF 2.1.0. Files under the current folder get relative names.\n"
    "  --html FILE      Also write one page that holds every bug, and needs no other file.\n"
    "\n"
    "The exit status is 0 with no bug, 1 with some, and 2 after an error. A bad line is named and\n"
    "passed over, and the rest is still summarised.\n";

/* Prints the location of `owner`, which is a report or an event. */
static void print_location(const char *indent, const char *what, const json_t *owner) {
  char *place = log_place(json_object_get(owner, "location"));
  print_escaped(stdout, "%s%s at %s\n", indent, what, place);
  free(place);
}

static void print_programs(json_t *programs) {
  const size_t count = json_object_size(programs);
  void *at = json_object_iter(programs);
  for (size_t i = 0; at && i < PROGRAMS_SHOWN; i++, at = json_object_iter_next(programs, at))
    print_escaped(stdout, "%s%s", i ? ", " : "    seen in ", json_object_iter_key(at));
  if (count > PROGRAMS_SHOWN)
    printf(" and %zu more", count - PROGRAMS_SHOWN);
  if (count)
    putchar('\n');
}

static void print_text(const struct bugs *bugs) {
  for (const struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
    printf("%zu x ", bug->count);
    print_location("", log_text(bug->report, "kind"), bug->report);
    print_escaped(stdout, "    %s\n", log_text(bug->report, "message"));
    size_t i;
    const json_t *event;
    json_array_foreach(json_object_get(bug->report, "events"), i, event)
        print_location("    ", log_text(event, "role"), event);
    print_programs(bug->programs);
    putchar('\n');
  }
  printf("%zu distinct bug%s in %zu report%s.\n", bugs->count, print_plural(bugs->count),
         bugs->reports, print_plural(bugs->reports));
}

static void add_report(json_t *report, void *bugs) { bugs_add(bugs, report); }

/* With the page's name left out, the first log would be taken for it. */
static void refuse_to_overwrite_log(const char *page) {
  char start[sizeof JSON_LINE_START] = "";
  struct stat status;
  FILE *file = stat(page, &status) == 0 && S_ISREG(status.st_mode) ? fopen(page, "r") : NULL;
  if (file && fgets(start, sizeof start, file) && match_prefix(start, JSON_LINE_START))
    errx(STATUS_ERROR, "error: --html would overwrite '%s', which is a log", page);
  if (file)
    fclose(file);
}

int summary_main(char **arguments) {
  const char *format = "text", *page = NULL;
  options_parse(arguments, (struct tool_option[]){{"--format", &format}, {"--html", &page}, {0}},
                usage);
  if (!match_word(format, "text sarif"))
    errx(STATUS_ERROR, "error: --format must be text or sarif, not '%s'", format);
  if (!*arguments)
    errx(STATUS_ERROR, "error: summary needs a log; see vptrsan summary --help");
  if (page)
    refuse_to_overwrite_log(page);

  static struct bugs bugs;
  bool is_complete = true;
  for (; *arguments; arguments++)
    is_complete &= log_read(*arguments, add_report, &bugs);
  if (bugs.reports_left_out) {
    warnx("error: past the limit of %d distinct bugs, %zu report%s had to be left out", BUGS_MAX,
          bugs.reports_left_out, print_plural(bugs.reports_left_out));
    is_complete = false;
  }
  bugs_sort(&bugs);
  if (page)
    html_write(page, &bugs, is_complete);
  if (match_word(format, "sarif"))
    sarif_print(&bugs, is_complete);
  else
    print_text(&bugs);
  if (fflush(stdout) != 0 || ferror(stdout))
    err(STATUS_ERROR, "error: cannot write the summary");
  return !is_complete ? STATUS_ERROR : bugs.count ? STATUS_FOUND : 0;
}
