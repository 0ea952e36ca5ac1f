/* tool/bugs.h: merges reports into distinct bugs. Reports of one kind and class at one line are one
 * bug. A set holds at most BUGS_MAX bugs, and only counts the reports of further ones. */
#pragma once
#include <jansson.h>

enum { BUGS_MAX = 10000 };

struct bug {
  json_t *report;   /* The first report of this bug. */
  json_t *programs; /* An object whose keys are the paths of the programs that had the bug. */
  size_t count;
};

struct bugs { /* All zeroes is an empty set. */
  struct bug items[BUGS_MAX];
  size_t count;
  /* A report is left out if its bug is new and the set is full. */
  size_t reports, reports_left_out;
  json_t *positions; /* Maps a bug's identity to its index in `items`. */
};

/* Counts a report, and keeps a reference to it if it is the first of its bug. */
void bugs_add(struct bugs *bugs, json_t *report);
/* Sorts the bugs, the most frequent first. No report may be added afterwards. */
void bugs_sort(struct bugs *bugs);
